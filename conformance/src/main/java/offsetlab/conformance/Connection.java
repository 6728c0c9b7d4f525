package offsetlab.conformance;

import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;
import offsetlab.conformance.Proxy.Route;
import org.apache.kafka.common.requests.AbstractResponse;
import org.apache.kafka.common.requests.FetchResponse;
import org.apache.kafka.common.requests.FindCoordinatorResponse;
import org.apache.kafka.common.requests.MetadataResponse;
import org.apache.kafka.common.requests.RequestHeader;
import org.apache.kafka.common.requests.RequestUtils;
import org.apache.kafka.common.requests.ShareAcknowledgeResponse;
import org.apache.kafka.common.requests.ShareFetchResponse;
import org.apache.kafka.common.utils.Utils;

/**
 * One connection through a proxy. A cut stalls it as a lost network does: neither end sees a close, and what was
 * sent arrives when the cut heals, unless the client has closed the connection meanwhile.
 */
final class Connection {
    interface Pump {
        void run() throws IOException, InterruptedException;
    }

    private record Pending(RequestHeader header, Consumer<AbstractResponse> onAnswer) {}

    private static final byte[] END = {};

    private final Proxy proxy;
    private final Route route;
    private final Socket client;
    private final Socket broker = new Socket();
    private final int brokerPort;
    private final BlockingQueue<byte[]> outgoing = new LinkedBlockingQueue<>();
    private final Map<Integer, Pending> pending = new ConcurrentHashMap<>();
    private volatile boolean abandoned;

    Connection(Proxy proxy, Route route, Socket client, int brokerPort) {
        this.proxy = proxy;
        this.route = route;
        this.client = client;
        this.brokerPort = brokerPort;
    }

    static void inBackground(Pump pump) {
        Thread thread = new Thread(() -> {
            try {
                pump.run();
            } catch (IOException | InterruptedException closed) {
                // A pump runs until its socket closes.
            }
        });
        thread.setDaemon(true);
        thread.start();
    }

    void start() throws IOException {
        client.setTcpNoDelay(true);
        broker.setTcpNoDelay(true);
        inBackground(this::readRequests);
        inBackground(this::deliverRequests);
    }

    /** Reads on through a cut, to note when each request was sent and whether the client gave up. */
    private void readRequests() throws IOException {
        try {
            while (true) {
                byte[] frame = read(client);
                ByteBuffer rest = ByteBuffer.wrap(frame);
                RequestHeader header = RequestHeader.parse(rest);
                pending.put(header.correlationId(), new Pending(header, proxy.requests.sent(header, rest)));
                outgoing.add(frame);
            }
        } finally {
            abandoned = proxy.isCut(route);
            outgoing.add(END);
        }
    }

    private void deliverRequests() throws IOException, InterruptedException {
        try (client; broker) {
            proxy.awaitOpen(route);
            broker.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), brokerPort));
            inBackground(this::deliverResponses);
            while (true) {
                byte[] frame = outgoing.take();
                proxy.awaitOpen(route);
                if (frame == END || abandoned) {
                    return;
                }
                write(broker, frame);
            }
        }
    }

    private void deliverResponses() throws IOException, InterruptedException {
        try {
            while (true) {
                ByteBuffer frame = ByteBuffer.wrap(read(broker));
                proxy.awaitOpen(route);
                if (abandoned) {
                    return;
                }
                Pending request = pending.remove(frame.getInt(0));
                AbstractResponse response = AbstractResponse.parseResponse(frame.duplicate(), request.header());
                request.onAnswer().accept(response);
                write(client, redirect(response) ? serialize(request.header(), response) : frame.array());
            }
        } finally {
            outgoing.add(END);
        }
    }

    /** Puts the proxy's ports in place of the brokers', or the client would go round it. Says if there were any. */
    private boolean redirect(AbstractResponse response) {
        if (response instanceof MetadataResponse metadata) {
            metadata.data().brokers().forEach(node -> node.setPort(proxy.portFor(Route.BROKERS, node.port())));
            return true;
        }
        if (response instanceof FindCoordinatorResponse found && !found.hasError()) {
            found.data().coordinators().forEach(node -> node.setPort(proxy.portFor(proxy.toCoordinator, node.port())));
            // Before version 4 an answer names one coordinator, outside that list.
            if (found.data().coordinators().isEmpty()) {
                found.data().setPort(proxy.portFor(proxy.toCoordinator, found.data().port()));
            }
            return true;
        }
        if (response instanceof FetchResponse fetched && !fetched.data().nodeEndpoints().isEmpty()) {
            fetched.data().nodeEndpoints().forEach(node -> node.setPort(proxy.portFor(Route.BROKERS, node.port())));
            return true;
        }
        if (response instanceof ShareFetchResponse fetched && !fetched.data().nodeEndpoints().isEmpty()) {
            fetched.data().nodeEndpoints().forEach(node -> node.setPort(proxy.portFor(Route.BROKERS, node.port())));
            return true;
        }
        if (response instanceof ShareAcknowledgeResponse acknowledged && !acknowledged.data().nodeEndpoints().isEmpty()) {
            acknowledged.data().nodeEndpoints().forEach(node -> node.setPort(proxy.portFor(Route.BROKERS, node.port())));
            return true;
        }
        return false;
    }

    private static byte[] serialize(RequestHeader request, AbstractResponse response) {
        var header = request.toResponseHeader();
        return Utils.toArray(RequestUtils.serialize(header.data(), header.headerVersion(), response.data(), request.apiVersion()));
    }

    private static byte[] read(Socket socket) throws IOException {
        DataInputStream input = new DataInputStream(socket.getInputStream());
        byte[] frame = new byte[input.readInt()];
        input.readFully(frame);
        return frame;
    }

    private static void write(Socket socket, byte[] frame) throws IOException {
        socket.getOutputStream().write(ByteBuffer.allocate(Integer.BYTES + frame.length).putInt(frame.length).put(frame).array());
    }
}
