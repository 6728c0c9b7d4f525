package offsetlab.conformance;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** A group's real consumers, and an account of what they report. */
sealed class LiveGroup permits LiveShareGroup {
    final String id;
    protected final Cluster cluster;
    protected final String prefix;
    protected final boolean proxied;
    /** By client id. */
    protected final Map<String, String> names = new HashMap<>();
    protected final Set<String> handed = new HashSet<>();
    protected final Set<String> finished = new HashSet<>();
    protected int duplicates;
    private final JsonNode settings;
    private final Clock clock;
    private final Map<String, Proxy> proxies = new TreeMap<>();
    /** Processes are started ahead of the scenario, so that a JVM's start-up is not taken for Kafka's. */
    private final Map<String, Deque<Process>> waiting = new HashMap<>();
    private final Map<String, JsonNode> consumers = new HashMap<>();
    private final Map<String, Process> running = new HashMap<>();
    private final List<Process> all = new ArrayList<>();
    private final ObjectNode heard = Json.object();
    private final Set<String> dead = new HashSet<>();
    private volatile RuntimeException misheard;
    private int generation;
    private int numbered;

    LiveGroup(JsonNode settings, Cluster cluster, String prefix, Clock clock, boolean proxied) {
        this.settings = settings;
        this.cluster = cluster;
        this.prefix = prefix;
        this.clock = clock;
        this.proxied = proxied;
        id = prefix + settings.get("name").asText();
    }

    /** Readies a process for a new consumer, or for a known one's next start, and returns its name. */
    String prepare(JsonNode overrides) throws Exception {
        String name = overrides.has("name") ? overrides.get("name").asText() : "c" + ++numbered;
        ObjectNode own = Json.overlay(consumers.computeIfAbsent(name, any -> Json.overlay(settings, overrides)), Json.object());
        ObjectNode config = own.withObject("config").put("bootstrap.servers", bootstrapOf(name, Client.of(own)));
        config.put("group.id", id).put("client.id", config.path("client.id").asText(name));
        names.put(config.get("client.id").asText(), name);
        if (own.path("static").asBoolean() && !config.has("group.instance.id")) {
            config.put("group.instance.id", name);
        }
        prefixTopics(own);
        own.put("store", cluster.directory.resolve(id).toString());
        ProcessBuilder application = application(own);
        if (own.has("logs")) {
            Logs.capture(application, Client.of(own), Path.of(own.get("logs").asText(), name + ".log"));
        }
        Process process = application.start();
        all.add(process);
        waiting.computeIfAbsent(name, any -> new ArrayDeque<>()).add(process);
        return name;
    }

    ProcessBuilder application(ObjectNode own) throws Exception {
        return Client.of(own).application(own);
    }

    private void prefixTopics(ObjectNode own) {
        own.set("topics", Json.MAPPER.valueToTree(Json.strings(own.path("topics")).stream().map(t -> prefix + t).toList()));
        own.put("output_topic", prefix + own.path("output_topic").asText());
        if (own.has("pattern")) {
            own.put("pattern", prefix + own.get("pattern").asText());
        }
        if (own.has("assign")) {
            JsonNode assigned = own.get("assign");
            ObjectNode prefixed = own.putObject("assign");
            assigned.properties().forEach(topic -> prefixed.set(prefix + topic.getKey(), topic.getValue()));
        }
    }

    protected boolean reads(String topic) {
        return consumers.values().stream().anyMatch(own -> Json.strings(own.path("topics")).contains(topic)
                || own.path("assign").has(topic)
                || topic.matches(own.path("pattern").asText()));
    }

    private String bootstrapOf(String name, Client client) {
        if (!proxied) {
            return cluster.bootstrap;
        }
        Proxy proxy = proxies.computeIfAbsent(name, any -> new Proxy(clock, client));
        return Cluster.addresses(cluster.ports.stream().map(port -> proxy.portFor(Proxy.Route.BROKERS, port)));
    }

    Proxy proxyOf(String name) {
        return proxies.get(name);
    }

    void awaitReady() throws IOException {
        for (var consumer : waiting.entrySet()) {
            for (Process process : consumer.getValue()) {
                BufferedReader output = process.inputReader();
                if (!"ready".equals(output.readLine())) {
                    throw new IllegalStateException(consumer.getKey() + " of " + id + " did not start");
                }
                Thread listener = new Thread(() -> listen(consumer.getKey(), output));
                listener.setDaemon(true);
                listener.start();
            }
        }
        // So far they are the rehearsals'.
        proxies.values().forEach(proxy -> proxy.requests.forget());
    }

    private void listen(String name, BufferedReader output) {
        try {
            for (String line = output.readLine(); line != null; line = output.readLine()) {
                hear(name, line.replace(prefix, ""));
            }
        } catch (IOException killed) {
            // Killing a process closes its output.
        } catch (RuntimeException unreadable) {
            misheard = unreadable;
        }
    }

    private synchronized void hear(String name, String line) {
        String[] parts = line.split(" ", 3);
        hear(name, clock.at(Long.parseLong(parts[0])), parts[1], parts[2]);
    }

    void hear(String name, long time, String what, String detail) {
        switch (what) {
            case "handed" -> handed.add(detail);
            case "done" -> duplicates += finished.add(detail) ? 0 : 1;
            case "dead" -> dead.add(detail);
            case "generation" -> generation = Math.max(generation, Integer.parseInt(detail));
            default -> heard.withArray(name).addArray().add(time).add(what).add(detail);
        }
    }

    void start(String name) throws IOException {
        running.put(name, waiting.get(name).remove());
        tell(name, "start", Json.object());
    }

    /** Passes on an action with its fields. */
    void tell(String name, String verb, JsonNode fields) throws IOException {
        ObjectNode command = fields.<ObjectNode>deepCopy().put("do", verb);
        if (command.has("topic")) {
            command.put("topic", prefix + command.get("topic").asText());
        }
        running.get(name).outputWriter().append(command.toString()).append('\n').flush();
    }

    void crash(String name) {
        running.get(name).toHandle().destroyForcibly();
    }

    void signal(String name, String signal) throws IOException, InterruptedException {
        new ProcessBuilder("sh", "-c", "kill -" + signal + " " + running.get(name).pid()).start().waitFor();
    }

    void shutDown() {
        all.forEach(Process::destroyForcibly);
        proxies.values().forEach(Proxy::shutDown);
    }

    synchronized JsonNode callbacks() {
        if (misheard != null) {
            throw misheard;
        }
        return heard.deepCopy();
    }

    JsonNode requests() {
        ObjectNode requests = Json.object();
        proxies.forEach((name, proxy) -> requests.set(name, proxy.requests.toJson()));
        return requests;
    }

    protected ObjectNode byTopic(Set<TopicPartition> partitions) {
        ObjectNode topics = Json.object();
        Assignors.byTopic(partitions).forEach((topic, numbers) -> {
            ArrayNode list = topics.putArray(topic.replace(prefix, ""));
            numbers.forEach(list::add);
        });
        return topics;
    }

    ObjectNode report(Map<TopicPartition, Long> ends) throws Exception {
        ConsumerGroupDescription group = cluster.admin.describeConsumerGroups(List.of(id)).all().get().get(id);
        Map<TopicPartition, OffsetAndMetadata> committed = cluster.admin.listConsumerGroupOffsets(id).all().get().get(id);
        ObjectNode report = Json.object().put("state", group.groupState().toString());
        if (cluster.placesCoordinator) {
            report.put("coordinator", group.coordinator().id());
        }
        report.put("member_count", group.members().size());
        report.put("idle", group.members().stream().filter(m -> m.assignment().topicPartitions().isEmpty()).count());
        if (!group.members().isEmpty()) {
            report.put("generation", group.groupEpoch().orElse(generation)).put("assignor", group.partitionAssignor());
        }
        ObjectNode members = report.putObject("members");
        for (MemberDescription member : group.members()) {
            members.set(names.get(member.clientId()), byTopic(member.assignment().topicPartitions()));
        }
        Map<String, Long> commits = new HashMap<>();
        for (TopicPartition partition : ends.keySet()) {
            String topic = partition.topic().replace(prefix, "");
            Long offset = committed.get(partition) == null ? null : Long.valueOf(committed.get(partition).offset());
            if (reads(topic)) {
                ObjectNode entry = report.withObject("offsets").withObject(topic).putObject("" + partition.partition());
                entry.put("committed", offset).put("lag", offset == null ? null : Long.valueOf(ends.get(partition) - offset));
                commits.put(topic + "-" + partition.partition(), offset == null ? 0 : offset);
            }
        }
        synchronized (this) {
            var unfinished = handed.stream().filter(place -> !finished.contains(place) && !dead.contains(place)).map(place -> place.split(" "));
            long lost = unfinished.filter(place -> Long.parseLong(place[1]) < commits.get(place[0])).count();
            return report.put("processed", finished.size()).put("duplicates", duplicates).put("lost", lost).put("dead_lettered", dead.size());
        }
    }
}
