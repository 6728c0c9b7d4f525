package offsetlab.conformance;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import org.apache.kafka.clients.consumer.AcknowledgeType;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaShareConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicIdPartition;
import org.apache.kafka.common.errors.WakeupException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** One poll loop around the Java share consumer, in a process of its own. */
public final class ShareApplication {
    /** Long, because a poll that begins just as records arrive asks for more, which are then locked while it works. */
    private static final Duration POLL = Duration.ofSeconds(5);
    /** A poll runs callbacks only as it begins and ends. This one ends just after the fetch that took the acknowledgements. */
    private static final Duration POLL_AFTER_BATCH = Duration.ofMillis(600);
    /** For a consumer whose requests are listed, since only a poll confirms a new assignment with a heartbeat. */
    private static final Duration BRISK_POLL = Duration.ofMillis(50);
    private static final String MODE = "share.acknowledgement.mode";

    private final Settings settings;
    private final JsonNode fields;
    private final String style;
    private final Map<String, Object> config;
    private final boolean explicit;
    /** The record in hand and those after it. */
    private final Deque<ConsumerRecord<byte[], byte[]>> unfinished = new ArrayDeque<>();
    /** The places of the records that the client is still waiting to have acknowledged. */
    private final Set<String> held = new HashSet<>();
    /** By place, the acknowledgements that are still unanswered. The callback names only their offsets. */
    private final Map<String, Queue<AcknowledgeType>> unanswered = new HashMap<>();
    private KafkaShareConsumer<byte[], byte[]> consumer;
    private long renewedAt;
    private volatile boolean polling;
    private volatile boolean stopping;

    private ShareApplication(Settings settings) {
        this.settings = settings;
        fields = settings.fields();
        style = settings.commit();
        config = new HashMap<>(Json.config(fields));
        config.keySet().removeAll(LiveShareGroup.GROUP_KEYS);
        boolean needsExplicit = !settings.onError().equals("skip") || fields.has("renew") || style.equals("sync-each");
        config.putIfAbsent(MODE, needsExplicit ? "explicit" : "implicit");
        explicit = config.get(MODE).equals("explicit");
    }

    public static void main(String[] args) throws Exception {
        ShareApplication application = new ShareApplication(Settings.parse(args[0]));
        application.rehearse();
        BlockingQueue<JsonNode> commands = Console.awaitStart();
        application.consumer = connect(application.config);
        Connection.inBackground(() -> application.obey(commands.take()));
        try {
            application.loop();
        } catch (WakeupException stopped) {
            // It was told to stop while it waited for records.
        } catch (KafkaException fatal) {
            Console.say("died", fatal.getClass().getSimpleName());
        } finally {
            application.consumer.close();
        }
    }

    private static KafkaShareConsumer<byte[], byte[]> connect(Map<String, Object> config) {
        return new KafkaShareConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    }

    /** Takes a record in a group of its own, so that loading classes, here and in the broker, is not taken for Kafka's time. */
    private void rehearse() {
        Map<String, Object> own = new HashMap<>(config);
        own.put("group.id", fields.get("rehearsal_group").asText());
        own.put(MODE, "implicit");
        try (var understudy = connect(own)) {
            understudy.subscribe(List.of(fields.get("rehearsal_topic").asText()));
            ConsumerRecords<byte[], byte[]> batch = ConsumerRecords.empty();
            while (batch.isEmpty()) {
                batch = understudy.poll(POLL);
            }
            understudy.commitSync();
        }
    }

    private void loop() throws InterruptedException {
        consumer.setAcknowledgementCommitCallback(this::onAcknowledged);
        consumer.subscribe(Json.strings(fields.get("topics")));
        ConsumerRecords<byte[], byte[]> batch = ConsumerRecords.empty();
        for (polling = true; !stopping; polling = true) {
            batch = consumer.poll(fields.get("proxied").asBoolean() ? BRISK_POLL : batch.isEmpty() ? POLL : POLL_AFTER_BATCH);
            polling = false;
            if (!batch.isEmpty()) {
                Console.say("polled", runsOf(batch));
                work(batch);
            }
        }
    }

    /** A batch in hand is finished first, and a wakeup would break into its commits. */
    private void obey(JsonNode command) {
        if (!command.get("do").asText().equals("stop")) {
            throw new IllegalArgumentException("A share consumer cannot play " + command);
        }
        stopping = true;
        if (polling) {
            consumer.wakeup();
        }
    }

    /** Each run of consecutive records with one delivery count, as its partition, first offset, last offset and count. */
    private static ArrayNode runsOf(ConsumerRecords<byte[], byte[]> batch) {
        ArrayNode runs = Json.MAPPER.createArrayNode();
        ArrayNode run = null;
        for (ConsumerRecord<byte[], byte[]> record : batch) {
            String partition = record.topic() + "-" + record.partition();
            int count = record.deliveryCount().orElseThrow();
            if (run != null && run.get(0).asText().equals(partition) && run.get(2).asLong() + 1 == record.offset() && run.get(3).asInt() == count) {
                run.set(2, record.offset());
            } else {
                run = runs.addArray().add(partition).add(record.offset()).add(record.offset()).add(count);
            }
        }
        return runs;
    }

    private void work(ConsumerRecords<byte[], byte[]> batch) throws InterruptedException {
        renewedAt = System.currentTimeMillis();
        batch.forEach(unfinished::add);
        batch.forEach(record -> held.add(Console.place(record)));
        if (style.equals("before")) {
            batch.forEach(record -> acknowledge(record, AcknowledgeType.ACCEPT));
            consumer.commitSync();
        }
        while (!unfinished.isEmpty()) {
            AcknowledgeType verdict = attempt(unfinished.element());
            acknowledge(unfinished.remove(), verdict);
            if (style.equals("sync-each")) {
                consumer.commitSync();
            }
        }
        switch (style) {
            case "sync" -> consumer.commitSync();
            case "async" -> consumer.commitAsync();
            default -> { }
        }
    }

    private AcknowledgeType attempt(ConsumerRecord<byte[], byte[]> record) throws InterruptedException {
        for (int tries = 1; ; tries++) {
            spend(settings.processTime());
            if (settings.succeeds(record)) {
                Console.say("done", Console.place(record));
                return AcknowledgeType.ACCEPT;
            }
            if (tries >= fields.path("retry").path("attempts").asInt(1)) {
                return switch (settings.onError()) {
                    case "retry" -> AcknowledgeType.RELEASE;
                    case "dead-letter" -> AcknowledgeType.REJECT;
                    default -> AcknowledgeType.ACCEPT;
                };
            }
            spend(settings.backoff(tries));
        }
    }

    /** Sleeps that long in all, breaking off for each renewal that falls due. */
    private void spend(long millis) throws InterruptedException {
        long left = millis;
        while (fields.has("renew")) {
            long untilRenewal = Math.max(0, renewedAt + Json.millis(fields.get("renew"), 0) - System.currentTimeMillis());
            if (untilRenewal >= left) {
                break;
            }
            Thread.sleep(untilRenewal);
            left -= untilRenewal;
            renew();
        }
        Thread.sleep(left);
    }

    /** The client takes no further acknowledgement of a renewed record until a poll has returned it again. */
    private void renew() {
        unfinished.forEach(record -> acknowledge(record, AcknowledgeType.RENEW));
        Set<String> renewed = new HashSet<>();
        consumer.commitSync().forEach((partition, failure) -> {
            if (failure.isEmpty()) {
                unfinished.stream()
                        .filter(record -> record.topic().equals(partition.topic()) && record.partition() == partition.partition())
                        .forEach(record -> renewed.add(Console.place(record)));
            }
        });
        while (!held.containsAll(renewed)) {
            consumer.poll(POLL).forEach(record -> held.add(Console.place(record)));
        }
        renewedAt = System.currentTimeMillis();
    }

    private void acknowledge(ConsumerRecord<byte[], byte[]> record, AcknowledgeType type) {
        if (held.remove(Console.place(record)) && explicit) {
            consumer.acknowledge(record, type);
            unanswered.computeIfAbsent(Console.place(record), any -> new ArrayDeque<>()).add(type);
        }
    }

    private void onAcknowledged(Map<TopicIdPartition, Set<Long>> offsets, Exception failure) {
        if (failure != null) {
            Console.say("commit_failed", failure.getClass().getSimpleName());
        }
        offsets.forEach((partition, numbers) -> numbers.forEach(offset -> {
            String place = partition.topicPartition() + " " + offset;
            AcknowledgeType type = explicit ? unanswered.getOrDefault(place, new ArrayDeque<>()).poll() : AcknowledgeType.ACCEPT;
            if (failure == null && type == AcknowledgeType.ACCEPT) {
                Console.say("accepted", place);
            }
        }));
    }
}
