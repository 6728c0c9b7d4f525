package offsetlab.conformance;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Child JVMs, none of which outlives this one. */
final class Jvm {
    static {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> ProcessHandle.current().children().forEach(ProcessHandle::destroyForcibly)));
    }

    private Jvm() {}

    static ProcessBuilder of(String mainClass, String... args) {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        List<String> command = new ArrayList<>(List.of(java, "-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"));
        // Or Spring's logging complains of having nowhere to write, on the output that the recorder reads.
        command.add("-Dorg.apache.commons.logging.LogFactory=org.apache.commons.logging.impl.Slf4jLogFactory");
        command.addAll(List.of("-Djava.net.preferIPv4Stack=true", mainClass));
        command.addAll(List.of(args));
        ProcessBuilder jvm = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT);
        jvm.environment().put("CLASSPATH", System.getProperty("java.class.path"));
        return jvm;
    }
}
