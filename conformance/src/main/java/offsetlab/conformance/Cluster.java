package offsetlab.conformance;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.FenceProducersOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.internals.Topic;
import org.apache.kafka.common.utils.Utils;

/** A KRaft controller and brokers on loopback, each a process of its own. */
final class Cluster {
    private static final int CONTROLLER = 100;

    final Path directory;
    final List<Integer> ports = new ArrayList<>();
    final String bootstrap;
    final Admin admin;
    /** With one partition of offsets, placed as the model places it, every group's first coordinator is broker 1. */
    final boolean placesCoordinator;
    private final Map<Integer, Process> nodes = new HashMap<>();
    /** Has the last word on how each of Kafka's own programs is started. */
    private final UnaryOperator<ProcessBuilder> launch;

    Cluster(JsonNode settings, UnaryOperator<ProcessBuilder> launch) throws Exception {
        this.launch = launch;
        directory = Files.createTempDirectory("offsetlab-kafka");
        int brokers = settings.path("brokers").asInt(1);
        int copies = Math.min(brokers, 3);
        String controller = address(freePort());
        String clusterId = Uuid.randomUuid().toString();
        Map<String, String> shared = new TreeMap<>(Map.of(
                "controller.quorum.voters", CONTROLLER + "@" + controller,
                "controller.listener.names", "CONTROLLER",
                "listener.security.protocol.map", "CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT",
                "offsets.topic.replication.factor", "" + copies,
                // Scenarios share a cluster, and this check would delete whichever group happened to be empty.
                "offsets.retention.check.interval.ms", "86400000",
                "transaction.state.log.replication.factor", "" + copies,
                "transaction.state.log.min.isr", "1",
                "transaction.state.log.num.partitions", "1",
                "log.cleaner.dedupe.buffer.size", "2097152"));
        shared.putAll(Map.of(
                "share.coordinator.state.topic.replication.factor", "" + copies,
                "share.coordinator.state.topic.min.isr", "1",
                "share.coordinator.state.topic.num.partitions", "1"));
        shared.putAll(Json.config(settings));
        format(CONTROLLER, shared, "controller", "CONTROLLER://" + controller, clusterId);
        for (int id = 1; id <= brokers; id++) {
            ports.add(freePort());
            format(id, shared, "broker", "PLAINTEXT://" + address(ports.get(id - 1)), clusterId);
        }
        bootstrap = addresses(ports.stream());
        admin = Admin.create(Map.of("bootstrap.servers", bootstrap, "default.api.timeout.ms", "180000"));
        while (admin.describeCluster().nodes().get().size() < brokers) {
            Thread.sleep(200);
        }
        placesCoordinator = "1".equals(shared.get("offsets.topic.num.partitions"));
        if (placesCoordinator) {
            var replicas = Map.of(0, IntStream.rangeClosed(1, copies).boxed().toList());
            NewTopic offsets = new NewTopic(Topic.GROUP_METADATA_TOPIC_NAME, replicas).configs(Map.of("cleanup.policy", "compact"));
            // Left to Kafka, the share coordinator would be a random broker, and perhaps the one that a scenario stops.
            NewTopic shareState = new NewTopic(Topic.SHARE_GROUP_STATE_TOPIC_NAME, replicas);
            admin.createTopics(List.of(offsets, shareState)).all().get();
        }
        // The internal topics are made on first use, which should not count against a scenario's clock.
        admin.listConsumerGroupOffsets("warm-up").all().get();
        admin.fenceProducers(List.of("warm-up"), new FenceProducersOptions().timeoutMs(60_000)).all().get();
    }

    private static String address(int port) {
        return "127.0.0.1:" + port;
    }

    static String addresses(Stream<Integer> ports) {
        return ports.map(Cluster::address).collect(Collectors.joining(","));
    }

    private static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }

    private Path propertiesOf(int id) {
        return directory.resolve(id + ".properties");
    }

    private void format(int id, Map<String, String> shared, String role, String listener, String clusterId) throws Exception {
        Map<String, String> all = new TreeMap<>(shared);
        all.putAll(Map.of("node.id", "" + id, "process.roles", role, "listeners", listener, "log.dirs", directory + "/" + id));
        Files.write(propertiesOf(id), all.entrySet().stream().map(e -> e.getKey() + "=" + e.getValue()).toList());
        var tool = Jvm.of("kafka.tools.StorageTool", "format", "-t", clusterId, "-c", propertiesOf(id).toString());
        if (run(tool).waitFor() != 0) {
            throw new IllegalStateException("Could not format node " + id);
        }
        start(id);
    }

    void start(int id) throws IOException {
        nodes.put(id, run(Jvm.of("kafka.Kafka", propertiesOf(id).toString())));
    }

    private Process run(ProcessBuilder program) throws IOException {
        return launch.apply(program).redirectOutput(ProcessBuilder.Redirect.DISCARD).start();
    }

    void stop(int id) {
        nodes.get(id).destroy();
    }

    void crash(int id) {
        nodes.get(id).destroyForcibly();
    }

    /** The name of the exception that a call failed with. */
    static String causeOf(Exception failure) {
        return (failure instanceof ExecutionException ? failure.getCause() : failure).getClass().getSimpleName();
    }

    void shutDown() throws IOException, InterruptedException {
        admin.close(java.time.Duration.ZERO);
        for (Process node : nodes.values()) {
            node.destroyForcibly().waitFor(30, TimeUnit.SECONDS);
        }
        Utils.delete(directory.toFile());
    }
}
