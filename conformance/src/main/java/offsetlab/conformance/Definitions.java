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
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.storage.internals.log.LogConfig;

/** Every setting's type, default and valid values, from Kafka's own definitions. */
final class Definitions {
    private Definitions() {}

    static void record(Path file, Path keyLists) throws IOException {
        Map<String, Map<String, ConfigDef.ConfigKey>> scopes = new TreeMap<>(Map.of(
                "consumer", ConsumerConfig.configDef().configKeys(),
                "producer", ProducerConfig.configDef().configKeys(),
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

    private static String defaultOf(ConfigDef.ConfigKey key) {
        if (key.defaultValue == null || !key.hasDefault() || key.name.startsWith("ssl.") || key.name.startsWith("log.dir")) {
            return "";
        }
        return ConfigDef.convertToString(key.defaultValue, key.type).replace("class ", "");
    }
}
