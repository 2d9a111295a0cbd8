package python;

import java.net.InetAddress;
import java.util.Objects;
import py4j.GatewayServer;
import setting.LaunchSetting;

/**
 * A py4j gateway that demands a token. It has the name of the class with which engine 4.5 opens its
 * own gateway, which demands none, and takes that one's place by coming first on the class path.
 */
public class PyGatewayServer {
    private final GatewayServer server;

    /** The stock program calls this, and later `close`. */
    public PyGatewayServer(gamescene.Python scene) {
        server = listen(new PyManager(scene), LaunchSetting.py4jPort);
    }

    public void close() {
        server.shutdown();
        LaunchSetting.pyGatewayServer = null;
    }

    /** Serves on loopback. Calls back into Python carry the same token. */
    public static GatewayServer listen(Object entryPoint, int port) {
        // py4j takes a null token to mean that none is needed.
        String token = Objects.requireNonNull(System.getenv("SPARRING_PY4J_TOKEN"), "no token");
        InetAddress loopback = GatewayServer.defaultAddress();
        GatewayServer server = new GatewayServer.GatewayServerBuilder(entryPoint)
                .javaAddress(loopback)
                .javaPort(port)
                .authToken(token)
                .callbackClient(GatewayServer.DEFAULT_PYTHON_PORT, loopback, token)
                .build();
        server.start();
        return server;
    }
}
