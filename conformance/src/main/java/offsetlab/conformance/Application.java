package offsetlab.conformance;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Collectors;
import java.util.stream.Stream;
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

/** One consumer in a process of its own. It takes commands on standard input and prints what it sees. */
public final class Application implements ConsumerRebalanceListener {
    private final JsonNode settings;
    private final String style;
    private final Map<String, Object> config;
    private final ConcurrentLinkedQueue<String> commands = new ConcurrentLinkedQueue<>();
    private KafkaConsumer<byte[], byte[]> consumer;
    private KafkaProducer<byte[], byte[]> producer;

    private Application(JsonNode settings) {
        this.settings = settings;
        style = settings.path("commit").asText("auto");
        config = new HashMap<>(Json.config(settings));
        if (!style.equals("auto")) {
            config.put("enable.auto.commit", "false");
        }
        config.computeIfPresent("partition.assignment.strategy", (key, names) -> Stream.of(names.toString().split(","))
                .map(name -> Assignors.CLIENT_SIDE.get(name).get().getClass().getName())
                .toList());
        rehearse(new HashMap<>(config));
        if (style.equals("transactional")) {
            Map<String, Object> own = Map.of(
                    "bootstrap.servers", config.get("bootstrap.servers"),
                    "transactional.id", config.get("group.id") + "/" + config.get("client.id"));
            producer = new KafkaProducer<>(own, new ByteArraySerializer(), new ByteArraySerializer());
        }
    }

    /** Joins a group of its own once, so that loading the client's classes is not taken for Kafka's time. */
    private void rehearse(Map<String, Object> config) {
        config.remove("group.instance.id");
        config.put("group.id", "rehearsal-" + ProcessHandle.current().pid());
        config.put("auto.offset.reset", "earliest");
        try (var understudy = new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
            understudy.subscribe(Json.strings(settings.get("topics")));
            while (understudy.assignment().isEmpty()) {
                understudy.poll(Duration.ofMillis(50));
            }
            understudy.poll(Duration.ofMillis(500));
            understudy.commitSync();
        }
    }

    public static void main(String[] args) throws Exception {
        Application application = new Application(Json.MAPPER.readTree(args[0]));
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        System.out.println("ready");
        input.readLine();
        Thread reader = new Thread(() -> input.lines().forEach(application.commands::add));
        reader.setDaemon(true);
        reader.start();
        // Not sooner: a new consumer starts its auto-commit timer, and under KIP-848 looks for its coordinator.
        application.consumer = new KafkaConsumer<>(application.config, new ByteArrayDeserializer(), new ByteArrayDeserializer());
        try {
            application.loop();
        } catch (KafkaException fatal) {
            say("died", fatal.getClass().getSimpleName());
        } finally {
            application.consumer.close();
        }
    }

    /** The time is taken here, since the recorder may hear two processes out of order. */
    private static void say(String what, Object detail) {
        System.out.println(System.currentTimeMillis() + " " + what + " " + detail);
    }

    private void loop() throws InterruptedException {
        if (producer != null) {
            producer.initTransactions();
        }
        consumer.subscribe(Json.strings(settings.get("topics")), this);
        while (!commands.contains("stop")) {
            if (commands.remove("rebalance")) {
                consumer.enforceRebalance();
            }
            ConsumerRecords<byte[], byte[]> batch = consumer.poll(Duration.ofMillis(50));
            if (!batch.isEmpty()) {
                batch.forEach(record -> say("handed", place(record)));
                work(batch);
            }
        }
    }

    /** After an unclean election an offset is used again, and only the epoch tells the two records apart. */
    private static String place(ConsumerRecord<?, ?> record) {
        return record.topic() + "-" + record.partition() + " " + record.offset() + " " + record.leaderEpoch().orElseThrow();
    }

    private void work(ConsumerRecords<byte[], byte[]> batch) throws InterruptedException {
        if (style.equals("before") && !commit(consumer::commitSync)) {
            return;
        }
        if (producer != null) {
            producer.beginTransaction();
        }
        for (ConsumerRecord<byte[], byte[]> record : batch) {
            Thread.sleep(Json.millis(settings.path("process_time"), 10));
            finish(record);
        }
        switch (style) {
            case "sync" -> commit(consumer::commitSync);
            case "async" -> consumer.commitAsync((offsets, failure) -> {
                if (failure != null) {
                    say("commit_failed", failure.getClass().getSimpleName());
                }
            });
            case "transactional" -> {
                producer.sendOffsetsToTransaction(batch.nextOffsets(), consumer.groupMetadata());
                producer.commitTransaction();
                batch.forEach(record -> say("done", place(record)));
            }
            default -> { }
        }
    }

    private void finish(ConsumerRecord<byte[], byte[]> record) {
        TopicPartition partition = new TopicPartition(record.topic(), record.partition());
        if (producer != null) {
            producer.send(new ProducerRecord<>(settings.get("output_topic").asText(), record.value()));
            return;
        }
        if (style.equals("external")) {
            store(partition, record.offset() + 1);
        }
        say("done", place(record));
        if (style.equals("sync-each")) {
            commit(() -> consumer.commitSync(Map.of(partition, new OffsetAndMetadata(record.offset() + 1))));
        }
    }

    private static boolean commit(Runnable call) {
        try {
            call.run();
            return true;
        } catch (CommitFailedException | RebalanceInProgressException | TimeoutException failure) {
            say("commit_failed", failure.getClass().getSimpleName());
            return false;
        }
    }

    private Path storeOf(TopicPartition partition) {
        return Path.of(settings.get("store").asText() + partition);
    }

    private void store(TopicPartition partition, long next) {
        try {
            Path draft = Files.writeString(Path.of(storeOf(partition) + ".new"), String.valueOf(next));
            Files.move(draft, storeOf(partition), StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private static void callback(String name, Collection<TopicPartition> partitions) {
        List<String> sorted = partitions.stream().map(TopicPartition::toString).sorted().toList();
        say(name, sorted.stream().collect(Collectors.joining(" ")));
    }

    @Override
    public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
        callback("assigned", partitions);
        say("generation", consumer.groupMetadata().generationId());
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
        callback("revoked", partitions);
        if (settings.path("commit_on_revoke").asBoolean()) {
            commit(consumer::commitSync);
        }
    }

    @Override
    public void onPartitionsLost(Collection<TopicPartition> partitions) {
        callback("lost", partitions);
    }
}
