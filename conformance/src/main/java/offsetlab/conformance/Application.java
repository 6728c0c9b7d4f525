package offsetlab.conformance;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ExecutionException;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RebalanceInProgressException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One poll loop around the Java client, in a process of its own. */
public final class Application implements ConsumerRebalanceListener {
    private static final Logger LOG = LoggerFactory.getLogger(Application.class);

    private final Settings settings;
    private final JsonNode fields;
    private final String style;
    private final KafkaProducer<byte[], byte[]> deadLetters;
    private final Map<String, Integer> failures = new HashMap<>();
    /** The partitions that are paused for a record's next try, and until when. */
    private final Map<TopicPartition, Long> resting = new HashMap<>();
    private KafkaConsumer<byte[], byte[]> consumer;
    private KafkaProducer<byte[], byte[]> producer;

    private Application(Settings settings) {
        this.settings = settings;
        fields = settings.fields();
        style = settings.commit();
        deadLetters = settings.deadLetterProducer();
        if (style.equals("transactional")) {
            Map<String, Object> config = settings.config();
            Map<String, Object> own = Map.of(
                    "bootstrap.servers", config.get("bootstrap.servers"),
                    "transactional.id", config.get("group.id") + "/" + config.get("client.id"));
            producer = new KafkaProducer<>(own, new ByteArraySerializer(), new ByteArraySerializer());
        }
    }

    public static void main(String[] args) throws Exception {
        Settings settings = Settings.parse(args[0]);
        settings.rehearse();
        Application application = new Application(settings);
        Queue<JsonNode> commands = Console.awaitStart();
        // Not sooner: a new consumer starts its auto-commit timer, and under KIP-848 looks for its coordinator.
        application.consumer = new KafkaConsumer<>(settings.config(), new ByteArrayDeserializer(), new ByteArrayDeserializer());
        try {
            application.loop(commands);
        } catch (KafkaException fatal) {
            Console.say("died", fatal.getClass().getSimpleName());
        } finally {
            application.consumer.close();
        }
    }

    private void loop(Queue<JsonNode> commands) throws InterruptedException, ExecutionException {
        if (producer != null) {
            producer.initTransactions();
        }
        if (fields.has("assign")) {
            consumer.assign(settings.assigned());
        } else if (fields.has("pattern")) {
            consumer.subscribe(Pattern.compile(fields.get("pattern").asText()), this);
        } else {
            consumer.subscribe(Json.strings(fields.get("topics")), this);
        }
        while (obey(commands)) {
            List<TopicPartition> rested = resting.keySet().stream().filter(held -> resting.get(held) <= System.currentTimeMillis()).toList();
            rested.forEach(resting::remove);
            consumer.resume(rested);
            ConsumerRecords<byte[], byte[]> batch = consumer.poll(Duration.ofMillis(50));
            if (!batch.isEmpty()) {
                batch.forEach(record -> Console.sayRecord("handed", record));
                work(batch);
            }
        }
    }

    /** False once it has been told to stop. */
    private boolean obey(Queue<JsonNode> commands) {
        for (JsonNode command = commands.poll(); command != null; command = commands.poll()) {
            List<TopicPartition> named = Console.named(command, consumer.assignment());
            switch (command.get("do").asText()) {
                case "stop" -> {
                    return false;
                }
                case "rebalance" -> consumer.enforceRebalance();
                case "pause" -> consumer.pause(named);
                case "resume" -> consumer.resume(named);
                default -> throw new IllegalArgumentException("The Java application cannot play " + command);
            }
        }
        return true;
    }

    private void work(ConsumerRecords<byte[], byte[]> batch) throws InterruptedException, ExecutionException {
        if (style.equals("before") && !commit(consumer::commitSync)) {
            return;
        }
        if (producer != null) {
            producer.beginTransaction();
        }
        for (ConsumerRecord<byte[], byte[]> record : batch) {
            if (!resting.containsKey(partitionOf(record))) {
                attempt(record);
            }
        }
        switch (style) {
            case "sync" -> commit(consumer::commitSync);
            case "async" -> consumer.commitAsync((offsets, failure) -> {
                if (failure != null) {
                    Console.say("commit_failed", failure.getClass().getSimpleName());
                }
            });
            case "transactional" -> {
                producer.sendOffsetsToTransaction(batch.nextOffsets(), consumer.groupMetadata());
                producer.commitTransaction();
                batch.forEach(record -> Console.sayRecord("done", record));
            }
            default -> { }
        }
    }

    private static TopicPartition partitionOf(ConsumerRecord<?, ?> record) {
        return new TopicPartition(record.topic(), record.partition());
    }

    private void attempt(ConsumerRecord<byte[], byte[]> record) throws InterruptedException, ExecutionException {
        JsonNode retry = fields.path("retry");
        while (!settings.process(record)) {
            int failed = failures.merge(Console.place(record), 1, Integer::sum);
            if (failed >= retry.path("attempts").asInt(1)) {
                giveUp(record);
                return;
            }
            if (retry.path("pause").asBoolean()) {
                rest(record, settings.backoff(failed));
                return;
            }
            Thread.sleep(settings.backoff(failed));
        }
        finish(record);
    }

    private void giveUp(ConsumerRecord<byte[], byte[]> record) throws InterruptedException, ExecutionException {
        switch (settings.onError()) {
            case "retry" -> rest(record, 1000);
            case "dead-letter" -> {
                deadLetters.send(new ProducerRecord<>(record.topic() + ".dlq", record.value())).get();
                Console.sayRecord("dead", record);
            }
            default -> { }
        }
    }

    private void rest(ConsumerRecord<byte[], byte[]> record, long millis) {
        consumer.seek(partitionOf(record), record.offset());
        consumer.pause(List.of(partitionOf(record)));
        resting.put(partitionOf(record), System.currentTimeMillis() + millis);
    }

    private void finish(ConsumerRecord<byte[], byte[]> record) {
        if (producer != null) {
            producer.send(new ProducerRecord<>(fields.get("output_topic").asText(), record.value()));
            return;
        }
        if (style.equals("external")) {
            store(partitionOf(record), record.offset() + 1);
        }
        Console.sayRecord("done", record);
        if (style.equals("sync-each")) {
            commit(() -> consumer.commitSync(Map.of(partitionOf(record), new OffsetAndMetadata(record.offset() + 1))));
        }
    }

    private static boolean commit(Runnable call) {
        try {
            call.run();
            return true;
        } catch (CommitFailedException | RebalanceInProgressException | TimeoutException failure) {
            LOG.error("Could not commit", failure);
            Console.say("commit_failed", failure.getClass().getSimpleName());
            return false;
        }
    }

    private Path storeOf(TopicPartition partition) {
        return Path.of(fields.get("store").asText() + partition);
    }

    private void store(TopicPartition partition, long next) {
        try {
            Path draft = Files.writeString(Path.of(storeOf(partition) + ".new"), String.valueOf(next));
            Files.move(draft, storeOf(partition), StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    @Override
    public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
        Console.sayPartitions("assigned", partitions);
        Console.say("generation", consumer.groupMetadata().generationId());
        for (TopicPartition partition : partitions) {
            try {
                if (style.equals("external") && Files.exists(storeOf(partition))) {
                    consumer.seek(partition, Long.parseLong(Files.readString(storeOf(partition))));
                }
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            }
        }
    }

    @Override
    public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
        Console.sayPartitions("revoked", partitions);
        partitions.forEach(resting::remove);
        if (fields.path("commit_on_revoke").asBoolean()) {
            commit(consumer::commitSync);
        }
    }

    @Override
    public void onPartitionsLost(Collection<TopicPartition> partitions) {
        Console.sayPartitions("lost", partitions);
        partitions.forEach(resting::remove);
    }
}
