import aiinterface.AIInterface;
import enumerate.Action;
import fighting.Character;
import fighting.Fighting;
import input.KeyData;
import java.io.*;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.*;
import python.PyGatewayServer;
import setting.*;
import struct.*;

/** Engine 4.5's own classes in lockstep, with no display and one py4j call a frame. */
public class LockstepServer {
    private static final int DELAY = 14;
    private static final int NOBODY = -1;
    private static final Action[] ACTIONS = Action.values();
    private static final Set<Action> NOT_ORDERS = EnumSet.range(Action.STAND_GUARD_RECOV, Action.LANDING);

    private final AIInterface[] entries = new AIInterface[2];
    private final List<URLClassLoader> loaders = new ArrayList<>();
    private final Key[] keys = new Key[2];
    private final int[] thinkMicros = new int[2];
    private final Deque<FrameData> unseen = new ArrayDeque<>();
    private final ByteArrayOutputStream log = new ByteArrayOutputStream();
    private final DataOutputStream logWriter = new DataOutputStream(log);
    private volatile int running = NOBODY;
    private Fighting fighting;
    private FrameData present;
    private int round, frame;

    public static void main(String[] arguments) {
        FlagSetting.enableWindow = false;
        FlagSetting.muteFlag = true;
        PyGatewayServer.listen(new LockstepServer(), Integer.parseInt(arguments[0]));
    }

    /** The seat whose entry is being called: who is to blame for a silence. */
    public int running() {
        return running;
    }

    public void seat(int seat, String name, String character, int hp) {
        LaunchSetting.aiNames[seat] = name;
        LaunchSetting.characterNames[seat] = character;
        LaunchSetting.maxHp[seat] = hp > 0 ? hp : 400;
        FlagSetting.limitHpFlag = hp > 0;
    }

    /** A seat without a jar is Python's. */
    public String openGame(String firstJar, String secondJar) {
        return guarded(() -> {
            fighting = new Fighting();
            fighting.initialize();
            SharedObjects.setGame(new GameData(fighting.getCharacters()));
            // An entry may only print a failure, such as missing weights, and its user must see it.
            // The engine's logger has taken the real stream by now.
            System.setErr(System.out);
            String[] jars = {firstJar, secondJar};
            for (int seat = 0; seat < 2; seat++) {
                keys[seat] = new Key();
                entries[seat] = null;
                if (jars[seat].isEmpty()) continue;
                running = seat;
                loaders.add(new URLClassLoader(new URL[] {new File(jars[seat]).toURI().toURL()}));
                Class<?> entry = loaders.get(loaders.size() - 1).loadClass(LaunchSetting.aiNames[seat]);
                entries[seat] = (AIInterface) entry.getDeclaredConstructor().newInstance();
                entries[seat].initialize(new GameData(fighting.getCharacters()), seat == 0);
            }
            return "";
        });
    }

    public String openRound(int number) {
        return guarded(() -> {
            round = number;
            frame = 0;
            unseen.clear();
            fighting.initRound();
            for (int wait = 0; wait < GameSetting.BREAKTIME_FRAME_NUMBER; wait++) consult(null, null);
            return "";
        });
    }

    /** Plays a frame. Answers with the status that headless.py reads, then the delayed frame. */
    public String step(int firstKey, int secondKey) {
        return guarded(() -> {
            if (entries[0] == null) keys[0] = keyOf(firstKey);
            if (entries[1] == null) keys[1] = keyOf(secondKey);
            KeyData pressed = new KeyData(keys);
            fighting.processingFight(frame, pressed);
            util.LogWriter.getInstance().outputLog(logWriter, pressed, fighting.getCharacters());
            present = fighting.createFrameData(frame++, round);
            unseen.addLast(present);
            FrameData delayed = unseen.size() > DELAY ? unseen.removeFirst() : null;
            Character[] fighters = fighting.getCharacters();
            consult(delayed, fighters);
            boolean beaten = FlagSetting.limitHpFlag && Math.min(fighters[0].getHp(), fighters[1].getHp()) <= 0;
            boolean over = beaten || frame >= GameSetting.ROUND_FRAME_NUMBER;
            Deque<AttackData> projectiles = delayed == null ? new ArrayDeque<>() : delayed.getProjectiles();
            ByteBuffer out = ByteBuffer.allocate(256 + 40 * projectiles.size()).order(ByteOrder.nativeOrder());
            put(out, bit(over), bit(fighters[0].isControl()), bit(fighters[1].isControl()));
            put(out, thinkMicros);
            if (delayed != null) report(out, delayed, projectiles);
            return Base64.getEncoder().encodeToString(Arrays.copyOf(out.array(), out.position()));
        });
    }

    public String closeRound() {
        return guarded(() -> {
            fighting.processingRoundEnd();
            informationcontainer.RoundResult result = new informationcontainer.RoundResult(present);
            int[] hp = result.getRemainingHPs();
            for (running = 0; running < 2; running++) {
                if (entries[running] != null) entries[running].roundEnd(hp[0], hp[1], result.getElapsedFrame());
            }
            return "";
        });
    }

    public String closeGame() {
        return guarded(() -> {
            for (running = 0; running < 2; running++) {
                if (entries[running] != null) entries[running].close();
            }
            running = NOBODY;
            for (URLClassLoader loader : loaders) loader.close();
            loaders.clear();
            return "";
        });
    }

    /** The frames played since the last call, as the engine writes them to a replay file. */
    public String takeLog() {
        String records = Base64.getEncoder().encodeToString(log.toByteArray());
        log.reset();
        return records;
    }

    /** For the benchmark: the engine's Simulator plays on from now, with five random actions each. */
    public String rollouts(int count, int frames) {
        simulator.Simulator simulator = new GameData(fighting.getCharacters()).getSimulator();
        Random random = new Random(0);
        for (int done = 0; done < count; done++) {
            simulator.simulate(present, true, randomActions(random), randomActions(random), frames);
        }
        return "";
    }

    private static Deque<Action> randomActions(Random random) {
        Deque<Action> actions = new ArrayDeque<>();
        while (actions.size() < 5) {
            Action action = ACTIONS[random.nextInt(ACTIONS.length)];
            if (!NOT_ORDERS.contains(action)) actions.add(action);
        }
        return actions;
    }

    private void consult(FrameData delayed, Character[] fighters) {
        for (int seat = 0; seat < 2; seat++) {
            SharedObjects.setFrame(seat, delayed);
            if (entries[seat] == null) continue;
            FrameData shown = delayed == null ? new FrameData() : new FrameData(delayed);
            long began = System.nanoTime();
            running = seat;
            entries[seat].getInformation(shown, fighters != null && fighters[seat].isControl());
            entries[seat].processing();
            keys[seat] = new Key(entries[seat].input());
            running = NOBODY;
            thinkMicros[seat] = (int) ((System.nanoTime() - began) / 1000) + 1;
        }
    }

    /** A failure is answered with "!", the seat that was running, a space and the trace. */
    private String guarded(java.util.concurrent.Callable<String> work) {
        try {
            return work.call();
        } catch (Throwable error) {
            StringWriter trace = new StringWriter();
            error.printStackTrace(new PrintWriter(trace));
            return "!" + running + " " + trace;
        } finally {
            running = NOBODY;
        }
    }

    /** In the order of the records in frame_reports.py. */
    private static void report(ByteBuffer out, FrameData frame, Deque<AttackData> projectiles) {
        put(out, frame.getRound(), frame.getFramesNumber(), projectiles.size());
        for (int seat = 0; seat < 2; seat++) {
            CharacterData it = frame.getCharacter(seat == 0);
            put(out, it.getHp(), it.getEnergy(), it.getLeft(), it.getTop(), it.getSpeedX(), it.getSpeedY());
            put(out, it.getRemainingFrame(), bit(it.isFront()), bit(it.isHitConfirm()));
            put(out, it.getHitCount(), it.getLastHitFrame(), it.getAction().ordinal());
            report(out, it.getAttack());
        }
        for (AttackData projectile : projectiles) report(out, projectile);
    }

    private static void report(ByteBuffer out, AttackData it) {
        HitArea box = it.getCurrentHitArea();
        put(out, bit(it.isPlayerNumber()), it.getCurrentFrame(), it.getSpeedX());
        put(out, it.getStartUp(), it.getActive(), it.getHitDamage());
        put(out, box.getLeft(), box.getRight(), box.getTop(), box.getBottom());
    }

    private static void put(ByteBuffer out, int... numbers) {
        for (int number : numbers) out.putInt(number);
    }

    private static int bit(boolean flag) {
        return flag ? 1 : 0;
    }

    private static Key keyOf(int bits) {
        Key key = new Key();
        key.A = (bits & 1) != 0;
        key.B = (bits & 2) != 0;
        key.C = (bits & 4) != 0;
        key.D = (bits & 8) != 0;
        key.L = (bits & 16) != 0;
        key.R = (bits & 32) != 0;
        key.U = (bits & 64) != 0;
        return key;
    }
}
