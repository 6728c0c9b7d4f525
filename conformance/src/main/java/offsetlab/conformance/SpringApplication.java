package offsetlab.conformance;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.listener.ConsumerAwareRebalanceListener;
import org.springframework.kafka.listener.ConsumerRecordRecoverer;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.DeadLetterPublishingRecoverer;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.kafka.listener.KafkaMessageListenerContainer;
import org.springframework.kafka.listener.MessageListener;
import org.springframework.util.backoff.ExponentialBackOff;

/** One Spring Kafka listener container in a process of its own. Whatever a scenario leaves out is Spring's default. */
public final class SpringApplication implements ConsumerAwareRebalanceListener {
    private final Settings settings;
    private boolean isLosing;

    private SpringApplication(Settings settings) {
        this.settings = settings;
    }

    public static void main(String[] args) throws Exception {
        Settings settings = Settings.parse(args[0]);
        settings.rehearse();
        var container = new SpringApplication(settings).container();
        BlockingQueue<JsonNode> commands = Console.awaitStart();
        container.start();
        while (container.isRunning()) {
            JsonNode command = commands.take();
            List<TopicPartition> named = Console.named(command, List.copyOf(container.getAssignedPartitions()));
            switch (command.get("do").asText()) {
                case "stop" -> container.stop();
                case "rebalance" -> container.enforceRebalance();
                case "pause" -> named.forEach(container::pausePartition);
                case "resume" -> named.forEach(container::resumePartition);
                default -> throw new IllegalArgumentException("Spring cannot play " + command);
            }
        }
    }

    private KafkaMessageListenerContainer<byte[], byte[]> container() {
        JsonNode fields = settings.fields();
        ContainerProperties properties = fields.has("pattern")
                ? new ContainerProperties(Pattern.compile(fields.get("pattern").asText()))
                : new ContainerProperties(Json.strings(fields.get("topics")).toArray(String[]::new));
        switch (settings.commit()) {
            case "auto", "sync" -> { }
            case "sync-each" -> properties.setAckMode(ContainerProperties.AckMode.RECORD);
            case "async" -> properties.setSyncCommits(false);
            default -> throw new IllegalArgumentException("Spring cannot play commit = " + settings.commit());
        }
        properties.setMessageListener((MessageListener<byte[], byte[]>) this::onMessage);
        properties.setConsumerRebalanceListener(this);
        var consumers = new DefaultKafkaConsumerFactory<>(settings.config(), new ByteArrayDeserializer(), new ByteArrayDeserializer());
        var container = new KafkaMessageListenerContainer<>(consumers, properties);
        container.setCommonErrorHandler(errorHandler());
        return container;
    }

    private void onMessage(ConsumerRecord<byte[], byte[]> record) {
        Console.sayRecord("handed", record);
        if (!settings.process(record)) {
            throw new IllegalArgumentException("This record cannot be processed");
        }
        Console.sayRecord("done", record);
    }

    private DefaultErrorHandler errorHandler() {
        ConsumerRecordRecoverer recoverer = settings.fields().path("on_error").asText().equals("dead-letter") ? deadLetters() : null;
        JsonNode retry = settings.fields().path("retry");
        if (retry.isMissingNode()) {
            return recoverer == null ? new DefaultErrorHandler() : new DefaultErrorHandler(recoverer);
        }
        // Not ExponentialBackOffWithMaxRetries, which retries once when it is told to retry never.
        var backOff = new ExponentialBackOff(settings.backoff(1), retry.path("multiplier").asDouble(1));
        backOff.setMaxAttempts(retry.get("attempts").asInt() - 1);
        return new DefaultErrorHandler(recoverer, backOff);
    }

    private ConsumerRecordRecoverer deadLetters() {
        // Only to have the topic made and the producer's classes loaded.
        settings.deadLetterProducer().close();
        Map<String, Object> config = Map.of("bootstrap.servers", settings.config().get("bootstrap.servers"));
        var serializer = new ByteArraySerializer();
        var template = new KafkaTemplate<>(new DefaultKafkaProducerFactory<>(config, serializer, serializer));
        var publisher = new DeadLetterPublishingRecoverer(template, (record, cause) -> new TopicPartition(record.topic() + ".dlq", 0));
        return (record, cause) -> {
            publisher.accept(record, cause);
            Console.sayRecord("dead", record);
        };
    }

    @Override
    public void onPartitionsAssigned(Consumer<?, ?> consumer, Collection<TopicPartition> partitions) {
        Console.sayPartitions("assigned", partitions);
        Console.say("generation", consumer.groupMetadata().generationId());
    }

    @Override
    public void onPartitionsRevokedBeforeCommit(Consumer<?, ?> consumer, Collection<TopicPartition> partitions) {
        // The container follows each loss with a revocation of the same partitions.
        if (!isLosing) {
            Console.sayPartitions("revoked", partitions);
        }
        isLosing = false;
    }

    @Override
    public void onPartitionsLost(Consumer<?, ?> consumer, Collection<TopicPartition> partitions) {
        Console.sayPartitions("lost", partitions);
        isLosing = true;
    }
}
