package offsetlab.conformance;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.utils.internals.AppInfoParser;

/** Plays one scenario against a cluster. Names get a prefix, so that scenarios can share the cluster. */
final class Driver {
    private interface Action {
        void run() throws Exception;
    }

    private record Step(long at, Action action) {}

    static final String GROUP_TOOL = "org.apache.kafka.tools.consumer.group.ConsumerGroupCommand";
    private static final String SHARE_GROUP_TOOL = "org.apache.kafka.tools.consumer.group.ShareGroupCommand";
    private static final String DEAD_LETTERS = "dlq.";

    private final JsonNode scenario;
    private final Cluster cluster;
    private final String prefix;
    private final boolean proxied;
    private final Map<String, LiveGroup> groups = new TreeMap<>();
    private final Map<String, LiveProducer> producers = new TreeMap<>();
    private final List<String> topics = new ArrayList<>();
    private final List<Step> steps = new ArrayList<>();
    private final ArrayNode refusals = Json.MAPPER.createArrayNode();
    private final Clock clock = new Clock();

    Driver(JsonNode scenario, Cluster cluster, String name) {
        this.scenario = scenario;
        this.cluster = cluster;
        prefix = name.replace('.', '-') + "_";
        // Other scenarios have nothing between their clients and Kafka.
        proxied = name.startsWith("requests-") || scenario.findValue("disconnect") != null;
    }

    /** A broker writes dead letters only to a topic whose name begins as it expects, so that beginning stays in front. */
    static String topicName(String prefix, String name) {
        return name.startsWith(DEAD_LETTERS) ? DEAD_LETTERS + prefix + name.substring(DEAD_LETTERS.length()) : prefix + name;
    }

    void prepare() throws Exception {
        for (JsonNode topic : scenario.path("topics")) {
            create(topic);
        }
        ObjectNode common = Json.object().put("rehearsal_topic", prefix + topics.get(0));
        for (JsonNode poison : scenario.findValues("poison")) {
            common.withArray("failing").add(prefix + poison.get("topic").asText() + "-" + poison.get("partition") + " " + poison.get("offset"));
        }
        for (JsonNode producer : scenario.path("producers")) {
            producers.put(producer.get("name").asText(), new LiveProducer(producer, cluster, prefix));
        }
        for (JsonNode settings : scenario.path("groups")) {
            JsonNode all = Json.overlay(common, settings);
            LiveGroup group = LiveShareGroup.describes(settings)
                    ? new LiveShareGroup(all, cluster, prefix, clock, proxied)
                    : new LiveGroup(all, cluster, prefix, clock, proxied);
            groups.put(settings.get("name").asText(), group);
            for (int left = settings.path("consumers").asInt(); left > 0; left--) {
                planStart(0, group, Json.object());
            }
            for (JsonNode listed : settings.path("consumers")) {
                planStart(0, group, listed);
            }
        }
        for (JsonNode entry : scenario.path("timeline")) {
            for (var action : entry.properties()) {
                plan(Json.millis(entry.get("at"), 0), action.getKey(), action.getValue());
            }
        }
        steps.sort(Comparator.comparingLong(Step::at));
    }

    void awaitReady() throws IOException {
        for (LiveGroup group : groups.values()) {
            group.awaitReady();
        }
    }

    private void create(JsonNode topic) throws Exception {
        String name = topicName(prefix, topic.get("name").asText());
        topics.add(topic.get("name").asText());
        int partitions = topic.get("partitions").asInt();
        Map<Integer, List<Integer>> replicas = new HashMap<>();
        topic.path("replicas").forEach(ids -> replicas.put(replicas.size(), Json.strings(ids).stream().map(Integer::valueOf).toList()));
        NewTopic request = replicas.isEmpty() ? new NewTopic(name, partitions, (short) 1) : new NewTopic(name, replicas);
        cluster.admin.createTopics(List.of(request.configs(Json.config(topic)))).all().get();
        if (topic.has("records")) {
            // A share group acquires whole batches, and in the model each of these records is one.
            LiveProducer.load(topic, cluster, prefix, scenario.path("groups").valueStream().anyMatch(LiveShareGroup::describes));
        }
    }

    private void planStart(long at, LiveGroup group, JsonNode overrides) throws Exception {
        String name = group.prepare(overrides);
        steps.add(new Step(at, () -> group.start(name)));
    }

    private void plan(long at, String action, JsonNode fields) throws Exception {
        LiveGroup group = groups.get(fields.path("group").asText());
        LiveProducer producer = producers.get(fields.path("producer").asText());
        String name = fields.path("name").asText();
        String topic = prefix + fields.path("topic").asText();
        int broker = fields.path("id").asInt();
        switch (action) {
            case "at", "expect" -> { }
            case "poison" -> {
                if (at > 0 || !fields.path("fails").asBoolean()) {
                    throw new IllegalArgumentException("The applications know only of records that fail from the start");
                }
            }
            case "add_consumer", "start_consumer" -> planStart(at, group, fields);
            case "freeze_consumer" -> {
                steps.add(new Step(at, () -> group.signal(name, "STOP")));
                steps.add(new Step(at + Json.millis(fields.get("for"), 0), () -> group.signal(name, "CONT")));
            }
            case "disconnect" -> {
                var routes = group.proxyOf(name).routes(fields.path("from").asText("all"));
                steps.add(new Step(at, () -> group.proxyOf(name).cut(routes)));
                steps.add(new Step(at + Json.millis(fields.get("for"), 0), () -> group.proxyOf(name).heal(routes)));
            }
            default -> steps.add(new Step(at, switch (action) {
                case "stop_consumer" -> () -> group.tell(name, "stop", fields);
                case "pause_consumer" -> () -> group.tell(name, "pause", fields);
                case "resume_consumer" -> () -> group.tell(name, "resume", fields);
                case "seek" -> () -> group.tell("c1", "seek", fields);
                case "add_topic" -> () -> create(fields);
                case "crash_consumer" -> () -> group.crash(name);
                case "rebalance" -> () -> group.tell("c1", "rebalance", fields);
                case "produce" -> () -> producer.produce(fields);
                case "abort_transaction" -> producer::abort;
                case "reset_offsets" -> () -> reset(group, topic, fields);
                case "add_partitions" -> () ->
                        cluster.admin.createPartitions(Map.of(topic, NewPartitions.increaseTo(fields.get("total").asInt()))).all().get();
                case "stop_broker" -> () -> cluster.stop(broker);
                case "crash_broker" -> () -> cluster.crash(broker);
                case "start_broker" -> () -> cluster.start(broker);
                default -> throw new IllegalArgumentException("The driver cannot play " + action);
            }));
        }
    }

    private void reset(LiveGroup group, String topic, JsonNode fields) throws InterruptedException {
        var offsets = Map.of(new TopicPartition(topic, fields.get("partition").asInt()), new OffsetAndMetadata(fields.get("to").asLong()));
        try {
            cluster.admin.alterConsumerGroupOffsets(group.id, offsets).all().get();
        } catch (ExecutionException refusal) {
            refusals.add(Cluster.causeOf(refusal));
        }
    }

    void followTimeline() throws Exception {
        clock.start();
        long duration = Json.millis(scenario.get("duration"), 0);
        // A cut or a freeze may outlast the scenario.
        for (Step step : steps.stream().filter(step -> step.at() <= duration).toList()) {
            clock.sleepUntil(step.at());
            step.action().run();
        }
        clock.sleepUntil(duration);
    }

    ObjectNode play() throws Exception {
        followTimeline();
        ObjectNode recording = Json.object().put("kafka", AppInfoParser.getVersion());
        groups.forEach((name, group) -> recording.withObject("callbacks").set(name, group.callbacks()));
        if (proxied) {
            groups.forEach((name, group) -> recording.withObject("requests").set(name, group.requests()));
        }
        ObjectNode report = report();
        for (var group : groups.entrySet()) {
            if (group.getValue() instanceof LiveShareGroup share) {
                recording.withObject("polls").set(group.getKey(), share.polls());
                recording.withObject("dead_letters").set(group.getKey(), share.deadLetters());
            }
        }
        return recording.<ObjectNode>set("refusals", refusals).set("report", report);
    }

    private ObjectNode report() throws Exception {
        ObjectNode report = Json.object();
        Map<TopicPartition, Long> ends = new LinkedHashMap<>();
        for (String name : topics) {
            String topic = topicName(prefix, name);
            var description = cluster.admin.describeTopics(List.of(topic)).allTopicNames().get().get(topic);
            for (TopicPartitionInfo info : description.partitions()) {
                TopicPartition partition = new TopicPartition(topic, info.partition());
                ObjectNode entry = report.withObject("topics").withObject(name).withObject("partitions").putObject("" + info.partition());
                ends.put(partition, cluster.admin.listOffsets(Map.of(partition, OffsetSpec.latest())).partitionResult(partition).get().offset());
                entry.put("high_watermark", ends.get(partition)).put("leader", info.leader().id());
                entry.set("isr", Json.MAPPER.valueToTree(info.isr().stream().map(Node::id).sorted().toList()));
            }
        }
        producers.forEach((name, producer) -> report.withObject("producers").set(name, producer.report()));
        for (var group : groups.entrySet()) {
            report.withObject("groups").set(group.getKey(), group.getValue().report(ends));
        }
        return report;
    }

    String groupId() {
        return groups.values().iterator().next().id;
    }

    /** What Kafka's own tools print about the scenario's groups and topics. */
    Map<String, String> askTools() throws Exception {
        Map<String, String> outputs = new TreeMap<>();
        boolean shares = groups.values().iterator().next() instanceof LiveShareGroup;
        String groupTool = (shares ? SHARE_GROUP_TOOL : GROUP_TOOL) + " --describe --group " + groupId();
        Map<String, String> commands = Map.of(
                "describe", groupTool,
                "verbose", groupTool + " --verbose",
                "members", groupTool + " --members --verbose",
                "state", groupTool + " --state",
                "topics", "org.apache.kafka.tools.TopicCommand --describe --topic " + prefix + ".*");
        for (var command : commands.entrySet()) {
            String[] words = (command.getValue() + " --bootstrap-server " + cluster.bootstrap).split(" ", 2);
            Process tool = Jvm.of(words[0], words[1].split(" ")).start();
            outputs.put(command.getKey(), new String(tool.getInputStream().readAllBytes(), java.nio.charset.StandardCharsets.UTF_8));
        }
        return outputs;
    }

    void shutDown() {
        groups.values().forEach(LiveGroup::shutDown);
        producers.values().forEach(LiveProducer::shutDown);
    }
}
