package offsetlab.conformance;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** A scenario's producer as a real one. */
final class LiveProducer {
    private final KafkaProducer<byte[], byte[]> producer;
    private final String topic;
    private final int transactionSize;
    private final AtomicInteger acked = new AtomicInteger();
    private final AtomicInteger failed = new AtomicInteger();
    private int sent;
    private int inTransaction;

    LiveProducer(JsonNode settings, Cluster cluster, String prefix) {
        if (settings.has("rate") || settings.has("keys")) {
            throw new IllegalArgumentException("Use `produce` actions, so that both sides write the same records");
        }
        topic = Driver.topicName(prefix, settings.get("topic").asText());
        transactionSize = settings.path("transaction").asInt(0);
        Map<String, Object> config = new HashMap<>(Json.config(settings));
        config.put("bootstrap.servers", cluster.bootstrap);
        if (transactionSize > 0) {
            config.put("transactional.id", prefix + settings.path("name").asText());
        }
        producer = new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer());
        producer.partitionsFor(topic);
        if (transactionSize > 0) {
            producer.initTransactions();
        }
    }

    /** Writes a new topic's `records` to each of its partitions, if need be as a batch each. */
    static void load(JsonNode topic, Cluster cluster, String prefix, boolean singly) throws InterruptedException {
        Thread.sleep(300);
        ObjectNode settings = Json.object().set("topic", topic.get("name"));
        if (singly) {
            settings.putObject("config").put("batch.size", 0);
        }
        LiveProducer loader = new LiveProducer(settings, cluster, prefix);
        for (int partition = 0; partition < topic.get("partitions").asInt(); partition++) {
            loader.produce(Json.object().put("partition", partition).put("count", topic.get("records").asInt()));
        }
        loader.producer.flush();
        loader.shutDown();
    }

    void produce(JsonNode action) {
        Integer partition = action.has("partition") ? Integer.valueOf(action.get("partition").asInt()) : null;
        byte[] key = action.has("key") ? action.get("key").asText().getBytes(StandardCharsets.UTF_8) : null;
        for (int left = action.path("count").asInt(1); left > 0; left--) {
            if (transactionSize > 0 && inTransaction++ == 0) {
                producer.beginTransaction();
            }
            sent++;
            var record = new ProducerRecord<>(topic, partition, key, new byte[100]);
            producer.send(record, (written, failure) -> (failure == null ? acked : failed).incrementAndGet());
            if (transactionSize > 0 && inTransaction == transactionSize) {
                producer.commitTransaction();
                inTransaction = 0;
            }
        }
    }

    void abort() {
        producer.flush();
        producer.abortTransaction();
        inTransaction = 0;
    }

    ObjectNode report() {
        return Json.object().put("sent", sent).put("acked", acked.get()).put("failed", failed.get());
    }

    void shutDown() {
        producer.close(Duration.ZERO);
    }
}
