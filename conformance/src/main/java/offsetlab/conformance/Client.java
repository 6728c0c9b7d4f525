package offsetlab.conformance;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Locale;

/** The libraries that a consumer can be built on, and the real application that stands for each. */
enum Client {
    JAVA,
    SPRING,
    SARAMA,
    LIBRDKAFKA;

    static Client of(JsonNode settings) {
        return valueOf(settings.path("client").asText("java").toUpperCase(Locale.ROOT));
    }

    ProcessBuilder application(JsonNode settings) {
        return switch (this) {
            case JAVA -> Jvm.of(Application.class.getName(), settings.toString());
            case SPRING -> Jvm.of(SpringApplication.class.getName(), settings.toString());
            case SARAMA, LIBRDKAFKA -> new ProcessBuilder(System.getenv("GO_APPLICATION"), settings.toString())
                    .redirectError(ProcessBuilder.Redirect.INHERIT);
        };
    }

    /** The others reach their coordinator at the address that they have for it as a broker. */
    Proxy.Route routeToCoordinator() {
        return this == JAVA || this == SPRING ? Proxy.Route.COORDINATOR : Proxy.Route.BROKERS;
    }
}
