package offsetlab.conformance;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.utils.Utils;

/** One consumer's network, on loopback. It can be cut, and it lists the group requests that the consumer sends. */
final class Proxy {
    /** A Java client has a connection of its own to its coordinator, and sends everything else over the others. */
    enum Route { COORDINATOR, BROKERS }

    private record Destination(Route route, int port) {}

    final Requests requests;
    final Route toCoordinator;
    private final Map<Destination, ServerSocket> listeners = new ConcurrentHashMap<>();
    private final Set<Route> cutOff = EnumSet.noneOf(Route.class);

    Proxy(Clock clock, Client client) {
        toCoordinator = client.routeToCoordinator();
        requests = new Requests(clock);
    }

    /** The routes that a `disconnect` action names in `from`. */
    Set<Route> routes(String from) {
        return switch (from) {
            case "coordinator" -> EnumSet.of(toCoordinator);
            case "brokers" -> EnumSet.of(Route.BROKERS);
            case "all" -> EnumSet.allOf(Route.class);
            default -> throw new IllegalArgumentException("Cannot disconnect from " + from);
        };
    }

    /** The port at which the consumer reaches a broker's port by this route. */
    int portFor(Route route, int brokerPort) {
        return listeners.computeIfAbsent(new Destination(route, brokerPort), this::listen).getLocalPort();
    }

    private ServerSocket listen(Destination destination) {
        try {
            ServerSocket listener = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
            Connection.inBackground(() -> {
                while (true) {
                    new Connection(this, destination.route(), listener.accept(), destination.port()).start();
                }
            });
            return listener;
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    synchronized void cut(Set<Route> routes) {
        cutOff.addAll(routes);
    }

    synchronized void heal(Set<Route> routes) {
        cutOff.removeAll(routes);
        notifyAll();
    }

    synchronized boolean isCut(Route route) {
        return cutOff.contains(route);
    }

    synchronized void awaitOpen(Route route) throws InterruptedException {
        while (isCut(route)) {
            wait();
        }
    }

    void shutDown() {
        listeners.values().forEach(listener -> Utils.closeQuietly(listener, "listener"));
        heal(EnumSet.allOf(Route.class));
    }
}
