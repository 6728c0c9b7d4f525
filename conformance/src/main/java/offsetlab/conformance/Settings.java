package offsetlab.conformance;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** What a scenario says about one consumer, as an application on the JVM needs it. */
record Settings(JsonNode fields) {
    static Settings parse(String json) throws IOException {
        return new Settings(Json.MAPPER.readTree(json));
    }

    String commit() {
        return fields.path("commit").asText("auto");
    }

    String onError() {
        return fields.path("on_error").asText(fields.has("retry") ? "skip" : "retry");
    }

    long processTime() {
        return Json.millis(fields.path("process_time"), 10);
    }

    Map<String, Object> config() {
        Map<String, Object> config = new HashMap<>(Json.config(fields));
        if (!commit().equals("auto")) {
            config.put("enable.auto.commit", "false");
        }
        config.computeIfPresent("partition.assignment.strategy", (key, names) -> Stream.of(names.toString().split(","))
                .map(name -> Assignors.CLIENT_SIDE.get(name).get().getClass().getName())
                .toList());
        return config;
    }

    List<TopicPartition> assigned() {
        List<TopicPartition> partitions = new ArrayList<>();
        for (var topic : fields.path("assign").properties()) {
            topic.getValue().forEach(number -> partitions.add(new TopicPartition(topic.getKey(), number.asInt())));
        }
        return partitions;
    }

    /** The pause after a record has failed this many times. */
    long backoff(int failures) {
        JsonNode retry = fields.path("retry");
        return Math.round(Json.millis(retry.path("backoff"), 1000) * Math.pow(retry.path("multiplier").asDouble(1), failures - 1));
    }

    /** Does the work that a record stands for, and says whether it went well. */
    boolean process(ConsumerRecord<?, ?> record) {
        try {
            Thread.sleep(processTime());
        } catch (InterruptedException interrupted) {
            throw new IllegalStateException(interrupted);
        }
        return succeeds(record);
    }

    /** Whether a try at the record, which has just ended, went well. */
    boolean succeeds(ConsumerRecord<?, ?> record) {
        boolean fails = Json.strings(fields.path("failing")).contains(Console.place(record));
        if (fails) {
            Console.say("failed", Console.place(record));
        }
        return !fails;
    }

    /** A producer that has already found the dead-letter topic, if the scenario wants one. */
    KafkaProducer<byte[], byte[]> deadLetterProducer() {
        if (!fields.path("on_error").asText().equals("dead-letter")) {
            return null;
        }
        Map<String, Object> own = Map.of("bootstrap.servers", config().get("bootstrap.servers"));
        var producer = new KafkaProducer<>(own, new ByteArraySerializer(), new ByteArraySerializer());
        Json.strings(fields.path("topics")).forEach(topic -> producer.partitionsFor(topic + ".dlq"));
        return producer;
    }

    /** Joins a group of its own once, so that loading the client's classes is not taken for Kafka's time. */
    void rehearse() {
        Map<String, Object> config = config();
        config.remove("group.instance.id");
        config.put("group.id", "rehearsal-" + ProcessHandle.current().pid());
        config.put("auto.offset.reset", "earliest");
        try (var understudy = new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
            understudy.subscribe(List.of(fields.get("rehearsal_topic").asText()));
            while (understudy.assignment().isEmpty()) {
                understudy.poll(Duration.ofMillis(50));
            }
            understudy.poll(Duration.ofMillis(500));
            understudy.commitSync();
        }
    }
}
