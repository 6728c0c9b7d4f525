package offsetlab.conformance;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.stream.LongStream;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.ListShareGroupOffsetsSpec;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.ShareGroupDescription;
import org.apache.kafka.clients.admin.ShareMemberDescription;
import org.apache.kafka.clients.admin.SharePartitionOffsetInfo;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.coordinator.group.GroupConfig;

/** A share group's real consumers, and an account of each delivery that they report. */
final class LiveShareGroup extends LiveGroup {
    /** The keys in a scenario's `config` that belong to the group, and are set on the broker. */
    static final Set<String> GROUP_KEYS = GroupConfig.configNames();
    private static final String DEAD_LETTER_TOPIC = "errors.deadletterqueue.topic.name";
    private static final String DEAD_LETTER_HEADER = "__dlq.errors.";

    private final String rehearsalTopic;
    private final String deadLetterTopic;
    private final ObjectNode polls = Json.object();
    /** The records whose acceptance the broker has confirmed. */
    private final Set<String> accepted = new HashSet<>();
    private int redelivered;
    private int rehearsals;

    LiveShareGroup(JsonNode settings, Cluster cluster, String prefix, Clock clock, boolean proxied) throws Exception {
        super(settings, cluster, prefix, clock, proxied);
        Map<String, String> config = Json.config(settings);
        config.keySet().retainAll(GROUP_KEYS);
        deadLetterTopic = config.computeIfPresent(DEAD_LETTER_TOPIC, (key, name) -> Driver.topicName(prefix, name));
        configure(id, config);
        rehearsalTopic = "rehearsal-" + id;
        cluster.admin.createTopics(List.of(new NewTopic(rehearsalTopic, 1, (short) 1))).all().get();
        LiveProducer.load(Json.object().put("name", id).put("partitions", 1).put("records", 1), cluster, "rehearsal-", false);
    }

    static boolean describes(JsonNode settings) {
        return settings.path("type").asText().equals("share");
    }

    private void configure(String group, Map<String, String> config) throws InterruptedException, ExecutionException {
        List<AlterConfigOp> changes = config.entrySet().stream()
                .map(entry -> new AlterConfigOp(new ConfigEntry(entry.getKey(), entry.getValue()), AlterConfigOp.OpType.SET))
                .toList();
        cluster.admin.incrementalAlterConfigs(Map.of(new ConfigResource(ConfigResource.Type.GROUP, group), changes)).all().get();
    }

    @Override
    ProcessBuilder application(ObjectNode own) throws InterruptedException, ExecutionException {
        String group = rehearsalTopic + "-" + ++rehearsals;
        configure(group, Map.of("share.auto.offset.reset", "earliest"));
        own.put("rehearsal_group", group).put("rehearsal_topic", rehearsalTopic).put("proxied", proxied);
        return Jvm.of(ShareApplication.class.getName(), own.toString());
    }

    @Override
    void hear(String name, long time, String what, String detail) {
        switch (what) {
            case "accepted" -> accepted.add(detail);
            case "polled" -> {
                JsonNode runs = Json.parse(detail);
                polls.withArray(name).addArray().add(time).add(runs);
                for (JsonNode run : runs) {
                    for (long offset = run.get(1).asLong(); offset <= run.get(2).asLong(); offset++) {
                        redelivered += handed.add(run.get(0).asText() + " " + offset) ? 0 : 1;
                    }
                }
            }
            default -> super.hear(name, time, what, detail);
        }
    }

    synchronized JsonNode polls() {
        return polls.deepCopy();
    }

    /** The headers of each record in the dead-letter topic, and whether it has the original's value. */
    ArrayNode deadLetters() throws InterruptedException, ExecutionException {
        ArrayNode letters = Json.MAPPER.createArrayNode();
        if (deadLetterTopic == null || !cluster.admin.listTopics().names().get().contains(deadLetterTopic)) {
            return letters;
        }
        Map<String, Object> config = Map.of("bootstrap.servers", cluster.bootstrap, "auto.offset.reset", "earliest");
        try (var reader = new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
            for (int number = 0; number < reader.partitionsFor(deadLetterTopic).size(); number++) {
                TopicPartition partition = new TopicPartition(deadLetterTopic, number);
                reader.assign(List.of(partition));
                long end = reader.endOffsets(List.of(partition)).get(partition);
                while (reader.position(partition) < end) {
                    reader.poll(Duration.ofMillis(50)).forEach(record -> letters.add(describe(record)));
                }
            }
        }
        return letters;
    }

    private ObjectNode describe(ConsumerRecord<byte[], byte[]> letter) {
        ObjectNode entry = Json.object().put("written_to", letter.partition()).put("copied", letter.value() != null);
        for (Header header : letter.headers()) {
            entry.put(header.key().replace(DEAD_LETTER_HEADER, ""), new String(header.value(), StandardCharsets.UTF_8).replace(prefix, ""));
        }
        return entry;
    }

    @Override
    ObjectNode report(Map<TopicPartition, Long> ends) throws Exception {
        ShareGroupDescription group = cluster.admin.describeShareGroups(List.of(id)).all().get().get(id);
        ObjectNode report = Json.object().put("state", group.groupState().toString());
        if (cluster.placesCoordinator) {
            report.put("coordinator", group.coordinator().id());
        }
        report.put("member_count", group.members().size());
        report.put("idle", group.members().stream().filter(m -> m.assignment().topicPartitions().isEmpty()).count());
        report.put("generation", group.groupEpoch());
        ObjectNode members = report.putObject("members");
        for (ShareMemberDescription member : group.members()) {
            members.set(names.get(member.clientId()), byTopic(member.assignment().topicPartitions()));
        }
        Map<TopicPartition, SharePartitionOffsetInfo> offsets =
                cluster.admin.listShareGroupOffsets(Map.of(id, new ListShareGroupOffsetsSpec())).all().get().get(id);
        long archived = 0;
        for (TopicPartition partition : ends.keySet().stream().filter(any -> reads(any.topic().replace(prefix, ""))).toList()) {
            String topic = partition.topic().replace(prefix, "");
            SharePartitionOffsetInfo info = offsets.get(partition);
            ObjectNode entry = report.withObject("offsets").withObject(topic).putObject("" + partition.partition());
            entry.put("committed", info == null ? null : Long.valueOf(info.startOffset()));
            entry.put("lag", info == null ? null : info.lag().orElse(null));
            var readers = group.members().stream().filter(member -> member.assignment().topicPartitions().contains(partition));
            entry.set("members", Json.MAPPER.valueToTree(readers.map(member -> names.get(member.clientId())).sorted().toList()));
            if (info != null && info.lag().isPresent()) {
                archived += archivedIn(topic + "-" + partition.partition(), ends.get(partition) - info.lag().get());
            }
        }
        synchronized (this) {
            long lost = accepted.stream().filter(place -> !finished.contains(place)).count();
            report.put("processed", finished.size()).put("duplicates", duplicates).put("lost", lost);
            return report.put("dead_lettered", archived).put("redelivered", redelivered);
        }
    }

    /**
     * Kafka tells nobody that it has archived a record. But one that is outside the lag was either before the group's
     * start, or accepted, or archived. The start offset would not do, since Admin gives it as it was one write ago.
     */
    private synchronized long archivedIn(String partition, long outsideLag) {
        long beforeStart = offsetsIn(partition, handed).min().orElse(outsideLag);
        return outsideLag - beforeStart - offsetsIn(partition, accepted).count();
    }

    private static LongStream offsetsIn(String partition, Set<String> places) {
        return places.stream().map(place -> place.split(" ")).filter(place -> place[0].equals(partition)).mapToLong(place -> Long.parseLong(place[1]));
    }
}
