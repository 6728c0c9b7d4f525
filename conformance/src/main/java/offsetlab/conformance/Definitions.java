package offsetlab.conformance;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import kafka.server.KafkaConfig;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaShareConsumer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.coordinator.group.GroupConfig;
import org.apache.kafka.storage.internals.log.LogConfig;

/** Every setting's type, default and valid values, from Kafka's own definitions. */
final class Definitions {
    private Definitions() {}

    static void record(Path file, Path keyLists) throws IOException {
        Map<String, Map<String, ConfigDef.ConfigKey>> scopes = new TreeMap<>(Map.of(
                "consumer", ConsumerConfig.configDef().configKeys(),
                "producer", ProducerConfig.configDef().configKeys(),
                "share", shareKeys(),
                "topic", LogConfig.configKeys(),
                "broker", KafkaConfig.configDef().configKeys()));
        List<String> lines = new ArrayList<>();
        for (var scope : scopes.entrySet()) {
            var keys = new TreeMap<>(scope.getValue());
            Files.write(keyLists.resolve(scope.getKey() + ".txt"), keys.keySet());
            for (ConfigDef.ConfigKey key : keys.values()) {
                String valid = String.valueOf(key.validator);
                // Without a description of its own, a validator prints its address, which differs on every run.
                valid = key.validator == null || valid.contains("@") ? "" : valid;
                lines.add(String.join("\t", scope.getKey(), key.name, key.type.name(), defaultOf(key), valid + "."));
            }
        }
        Files.write(file, lines);
    }

    /** What a share consumer accepts, and the settings of its group. */
    private static Map<String, ConfigDef.ConfigKey> shareKeys() {
        Map<String, ConfigDef.ConfigKey> keys = new TreeMap<>(ConsumerConfig.configDef().configKeys());
        keys.keySet().removeIf(Definitions::isRefusedByShareConsumer);
        GroupConfig.CONFIG_DEF.configKeys().forEach((name, key) -> {
            if (name.startsWith("share.") || name.startsWith("errors.deadletterqueue.")) {
                keys.put(name, key);
            }
        });
        return keys;
    }

    /** The client's list is private, but it is checked before anything else, such as having no broker to connect to. */
    private static boolean isRefusedByShareConsumer(String name) {
        try {
            new KafkaShareConsumer<>(Map.of(name, ""), new ByteArrayDeserializer(), new ByteArrayDeserializer()).close();
            return false;
        } catch (KafkaException refusal) {
            return refusal.getMessage().equals(name + " cannot be set when using a share group.");
        }
    }

    private static String defaultOf(ConfigDef.ConfigKey key) {
        if (key.defaultValue == null || !key.hasDefault() || key.name.startsWith("ssl.") || key.name.startsWith("log.dir")) {
            return "";
        }
        return ConfigDef.convertToString(key.defaultValue, key.type).replace("class ", "");
    }
}
