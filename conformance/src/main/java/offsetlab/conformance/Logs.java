package offsetlab.conformance;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.toml.TomlMapper;
import java.io.File;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.regex.Pattern;

/** Plays scenario files, and keeps what the clients and their coordinator log. */
final class Logs {
    /** Nothing here is timed closely, so more can share the processor than when behaviour is recorded. */
    private static final int AT_ONCE = 16;
    private static final String KAFKA_PATTERN = "[%d] %p %m \\(%c\\)%n";
    private static final String SPRING_BOOT_PATTERN = "%d{yyyy-MM-dd'T'HH:mm:ss.SSSXXX} %5p 1 --- [billing] [%15.15t] %-40.40logger{39} : %m%n";
    private static final TomlMapper TOML = new TomlMapper();

    private record Brokers(String version, JsonNode settings) {}

    private record Run(Path folder, ObjectNode scenario, List<String> describedAt) {}

    private final Cluster cluster;
    private final Path brokerLog;
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private int numbered;

    private Logs(Brokers brokers, Path out) throws Exception {
        brokerLog = Files.createTempFile(out, "kafka", ".log");
        cluster = new Cluster(brokers.settings(), program -> capture(program, brokers.version(), KAFKA_PATTERN, brokerLog));
    }

    static void capture(ProcessBuilder application, Client client, Path log) {
        capture(application, "4.4", client == Client.SPRING ? SPRING_BOOT_PATTERN : KAFKA_PATTERN, log);
    }

    private static ProcessBuilder capture(ProcessBuilder program, String version, String pattern, Path log) {
        program.environment().put("CLASSPATH", System.getenv("LOGGING_KAFKA_" + version.replace('.', '_')));
        program.environment().put("LOG_PATTERN", pattern);
        return program.redirectError(Redirect.appendTo(log.toFile()));
    }

    static void recordAll(List<Path> files, Pattern wanted, Path out) throws Exception {
        Map<Brokers, List<Run>> byCluster = new LinkedHashMap<>();
        for (Path file : files) {
            // Such as: # run: java-static.4.4 { static = true }
            for (String line : Recorder.comments(file, "# run: ").toList()) {
                String[] words = line.split(" ", 2);
                String name = file.getFileName().toString().replace("toml", words[0]);
                if (wanted.matcher(name).find()) {
                    ObjectNode changes = (ObjectNode) TOML.readTree("group = " + (words.length > 1 ? words[1] : "{}")).get("group");
                    Run run = read(file, changes.put("client", words[0].split("[-.]")[0]), out.resolve(name));
                    Brokers brokers = new Brokers(words[0].split("\\.", 2)[1], run.scenario().path("cluster"));
                    byCluster.computeIfAbsent(brokers, any -> new ArrayList<>()).add(run);
                }
            }
        }
        for (var entry : byCluster.entrySet()) {
            new Logs(entry.getKey(), out).playAll(entry.getValue());
        }
    }

    private static Run read(Path file, ObjectNode changes, Path folder) throws IOException {
        ObjectNode scenario = (ObjectNode) TOML.readTree(file.toFile());
        ObjectNode group = Json.overlay(scenario.get("groups").get(0), changes).put("logs", Files.createDirectories(folder).toString());
        if ("consumer".equals(Json.config(group).get("group.protocol"))) {
            // They are the broker's under KIP-848, and the client refuses them.
            group.withObject("config").remove(List.of("session.timeout.ms", "heartbeat.interval.ms"));
        }
        scenario.putArray("groups").add(group);
        return new Run(folder, scenario, Recorder.comments(file, "# describe at: ").toList());
    }

    private void playAll(List<Run> runs) throws Exception {
        try {
            for (int first = 0; first < runs.size(); first += AT_ONCE) {
                playTogether(runs.subList(first, Math.min(first + AT_ONCE, runs.size())));
            }
        } finally {
            threads.shutdownNow();
            cluster.shutDown();
        }
    }

    private void playTogether(List<Run> runs) throws Exception {
        System.out.println("Playing " + runs.stream().map(run -> run.folder().getFileName()).toList());
        List<Driver> drivers = new ArrayList<>();
        for (Run run : runs) {
            spellOutRates(run.scenario());
            // Not the run's name, which would give its cause away in every line.
            Driver driver = new Driver(run.scenario(), cluster, "shop" + ++numbered);
            drivers.add(driver);
            driver.prepare();
        }
        for (Driver driver : drivers) {
            driver.awaitReady();
        }
        List<Future<?>> tasks = new ArrayList<>();
        for (Run run : runs) {
            Driver driver = drivers.get(runs.indexOf(run));
            tasks.add(threads.submit(() -> play(driver, run)));
            tasks.add(threads.submit(() -> describe(driver.groupId(), run)));
            Thread.sleep(Recorder.STAGGER_MS);
        }
        for (Future<?> task : tasks) {
            task.get();
        }
    }

    /** The driver knows only `produce` actions. Each record has a key of its own, which spreads them evenly. */
    private static void spellOutRates(ObjectNode scenario) {
        for (JsonNode producer : scenario.path("producers")) {
            long rate = ((ObjectNode) producer).remove("rate").asLong();
            for (long sent = 0; sent * 1000 < rate * Json.millis(scenario.get("duration"), 0); sent++) {
                ObjectNode entry = scenario.withArray("timeline").addObject().put("at", sent * 1000 / rate + "ms");
                entry.putObject("produce").put("producer", producer.get("name").asText()).put("key", "order-" + sent);
            }
        }
    }

    /** The consumers are killed, and the broker's log is read before it misses them, so no log shows the run's end. */
    private Path play(Driver driver, Run run) throws Exception {
        try {
            for (File log : run.folder().toFile().listFiles()) {
                // So far it is the rehearsals'.
                Files.writeString(log.toPath(), "");
            }
            driver.followTimeline();
            List<String> lines = Files.readAllLines(brokerLog).stream().filter(line -> line.contains(driver.groupId())).toList();
            return Files.write(run.folder().resolve("broker.log"), lines);
        } finally {
            driver.shutDown();
        }
    }

    private Path describe(String group, Run run) throws IOException, InterruptedException {
        Path file = run.folder().resolve("describe.txt");
        Clock clock = new Clock();
        clock.start();
        for (String at : run.describedAt()) {
            clock.sleepUntil(Json.millis(Json.MAPPER.valueToTree(at), 0));
            ProcessBuilder tool = Jvm.of(Driver.GROUP_TOOL, "--bootstrap-server", cluster.bootstrap, "--describe", "--group", group);
            for (ProcessBuilder command : List.of(new ProcessBuilder("date"), tool)) {
                command.redirectErrorStream(true).redirectOutput(Redirect.appendTo(file.toFile())).start().waitFor();
            }
        }
        return file;
    }
}
