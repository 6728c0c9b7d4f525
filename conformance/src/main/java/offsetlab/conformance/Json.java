package offsetlab.conformance;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reading the scenario format's values. */
final class Json {
    static final ObjectMapper MAPPER = new ObjectMapper();
    private static final Pattern DURATION = Pattern.compile("([0-9.]+)(ms|s|m)");

    private Json() {}

    static ObjectNode object() {
        return MAPPER.createObjectNode();
    }

    static JsonNode parse(String text) {
        try {
            return MAPPER.readTree(text);
        } catch (JsonProcessingException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    static long millis(JsonNode duration, long fallback) {
        if (duration.isMissingNode()) {
            return fallback;
        }
        Matcher parts = DURATION.matcher(duration.asText());
        if (!parts.matches()) {
            throw new IllegalArgumentException("Not a duration: " + duration);
        }
        return Math.round(Double.parseDouble(parts.group(1)) * Map.of("ms", 1, "s", 1000, "m", 60_000).get(parts.group(2)));
    }

    static List<String> strings(JsonNode list) {
        List<String> strings = new ArrayList<>();
        list.forEach(item -> strings.add(item.asText()));
        return strings;
    }

    /** A table's `config`, with dotted keys joined up again. */
    static Map<String, String> config(JsonNode table) {
        Map<String, String> flat = new TreeMap<>();
        flatten("", table.path("config"), flat);
        return flat;
    }

    private static void flatten(String prefix, JsonNode table, Map<String, String> flat) {
        for (Map.Entry<String, JsonNode> entry : table.properties()) {
            JsonNode value = entry.getValue();
            if (value.isObject()) {
                flatten(prefix + entry.getKey() + ".", value, flat);
            } else {
                flat.put(prefix + entry.getKey(), value.isArray() ? String.join(",", strings(value)) : value.asText());
            }
        }
    }

    static ObjectNode overlay(JsonNode base, JsonNode overrides) {
        ObjectNode merged = object().setAll((ObjectNode) base);
        merged.setAll((ObjectNode) overrides);
        Map<String, String> config = config(base);
        config.putAll(config(overrides));
        return merged.set("config", MAPPER.valueToTree(config));
    }
}
