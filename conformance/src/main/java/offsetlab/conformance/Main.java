package offsetlab.conformance;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;

/** Each command asks real Kafka something and writes down the answer. */
public final class Main {
    private Main() {}

    public static void main(String[] args) throws Exception {
        Path path = Path.of(args[1]);
        switch (args[0]) {
            case "assignors" -> Files.write(path, Assignors.record(Long.parseLong(args[2]), Integer.parseInt(args[3])));
            case "keys" -> Files.write(path, Hashes.record(Long.parseLong(args[2]), Integer.parseInt(args[3])));
            case "definitions" -> Definitions.record(path, Path.of(args[2]));
            case "time-assignors" -> Assignors.time(path);
            case "behaviour" -> Recorder.recordAll(scenarios(args), Pattern.compile(args[2]), path);
            case "logs" -> Logs.recordAll(scenarios(args), Pattern.compile(args[2]), path);
            default -> throw new IllegalArgumentException("Unknown command " + args[0]);
        }
    }

    private static List<Path> scenarios(String[] args) {
        return Arrays.stream(args).skip(3).map(Path::of).toList();
    }
}
