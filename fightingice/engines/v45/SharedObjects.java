import java.util.concurrent.atomic.AtomicReferenceArray;
import struct.*;

/** Where the engine's objects are left for a py4j AI, which has a gateway of its own. */
public class SharedObjects {
    private static volatile GameData game;
    private static final AtomicReferenceArray<FrameData> frames = new AtomicReferenceArray<>(2);
    private static final AtomicReferenceArray<ScreenData> screens = new AtomicReferenceArray<>(2);

    public static void setGame(GameData data) {
        game = data;
    }

    public static void setFrame(int seat, FrameData frame) {
        frames.set(seat, frame);
    }

    public static void setScreen(int seat, ScreenData screen) {
        screens.set(seat, screen);
    }

    public static GameData game() {
        return game;
    }

    public static FrameData frame(int seat) {
        return frames.get(seat);
    }

    public static ScreenData screen(int seat) {
        return screens.get(seat);
    }

    /** A key's fields in one call, as the bits of a replay file. */
    public static int bitsOf(Key given) {
        Key key = new Key(given);
        boolean[] down = {key.A, key.B, key.C, key.D, key.L, key.R, key.U};
        int bits = 0;
        for (int at = 0; at < down.length; at++) bits |= down[at] ? 1 << at : 0;
        return bits;
    }
}
