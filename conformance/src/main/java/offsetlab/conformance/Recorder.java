package offsetlab.conformance;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.toml.TomlMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Plays scenario files, a few at a time on each cluster, and writes a recording of each. */
final class Recorder {
    /** On two cores, twelve at once delay a client's start by up to 0.8 s. */
    private static final int AT_ONCE = 5;
    /** Most scenarios act at the same times; a stagger keeps them from competing for the processor. */
    static final long STAGGER_MS = 1300;
    /** The scenarios whose end is also described by Kafka's command-line tools. */
    private static final List<String> DESCRIBED = List.of("eager-join", "kip848-join", "share-three-members");

    private static final String ALSO = "# also: ";

    private Recorder() {}

    static void recordAll(List<Path> files, Pattern wanted, Path out) throws Exception {
        Map<String, Map<String, JsonNode>> byCluster = new LinkedHashMap<>();
        for (Path file : files) {
            String name = file.getFileName().toString().replace(".toml", "");
            JsonNode scenario = new TomlMapper().readTree(file.toFile());
            // A scenario with several brokers is there to break them, so it shares with nobody.
            String cluster = scenario.path("cluster").has("brokers") ? name : scenario.path("cluster").toString();
            byCluster.computeIfAbsent(cluster, any -> new LinkedHashMap<>()).put(name, scenario);
            for (String client : otherClients(file)) {
                JsonNode copy = scenario.deepCopy();
                copy.get("groups").forEach(group -> ((ObjectNode) group).put("client", client));
                byCluster.get(cluster).put(name + "." + client, copy);
            }
        }
        byCluster.values().forEach(scenarios -> scenarios.keySet().removeIf(wanted.asPredicate().negate()));
        byCluster.values().removeIf(Map::isEmpty);
        for (Map<String, JsonNode> scenarios : byCluster.values()) {
            Cluster cluster = new Cluster(scenarios.values().iterator().next().path("cluster"), UnaryOperator.identity());
            try {
                List<String> names = List.copyOf(scenarios.keySet());
                for (int first = 0; first < names.size(); first += AT_ONCE) {
                    playTogether(names.subList(first, Math.min(first + AT_ONCE, names.size())), scenarios, cluster, out);
                }
            } finally {
                cluster.shutDown();
            }
        }
    }

    /** A scenario names them in a comment, so that the file stays an ordinary scenario. */
    private static List<String> otherClients(Path file) throws IOException {
        return comments(file, ALSO).flatMap(names -> Stream.of(names.split(", "))).toList();
    }

    /** The rest of each line that opens so. */
    static Stream<String> comments(Path file, String opening) throws IOException {
        return Files.readAllLines(file).stream().filter(line -> line.startsWith(opening)).map(line -> line.substring(opening.length()));
    }

    private static void playTogether(List<String> names, Map<String, JsonNode> scenarios, Cluster cluster, Path out) throws Exception {
        System.out.println("Playing " + String.join(", ", names));
        List<Driver> drivers = names.stream().map(name -> new Driver(scenarios.get(name), cluster, name)).toList();
        ExecutorService threads = Executors.newCachedThreadPool();
        try {
            for (Driver driver : drivers) {
                driver.prepare();
            }
            for (Driver driver : drivers) {
                driver.awaitReady();
            }
            List<Future<? extends JsonNode>> recordings = new ArrayList<>();
            for (Driver driver : drivers) {
                recordings.add(threads.submit(driver::play));
                Thread.sleep(STAGGER_MS);
            }
            for (int index = 0; index < names.size(); index++) {
                Files.writeString(out.resolve(names.get(index) + ".json"), recordings.get(index).get() + "\n");
            }
            for (String name : names.stream().filter(DESCRIBED::contains).toList()) {
                for (var output : drivers.get(names.indexOf(name)).askTools().entrySet()) {
                    Files.writeString(out.resolve(name + "." + output.getKey() + ".txt"), output.getValue());
                }
            }
        } finally {
            threads.shutdownNow();
            drivers.forEach(Driver::shutDown);
        }
    }
}
