package offsetlab.conformance;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/** An application's line to the recorder: commands on standard input, and what it sees on standard output. */
final class Console {
    private Console() {}

    /** Says that the application is ready, waits for the word to start, and returns the commands that follow. */
    static BlockingQueue<JsonNode> awaitStart() throws IOException {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        BlockingQueue<JsonNode> commands = new LinkedBlockingQueue<>();
        System.out.println("ready");
        input.readLine();
        Connection.inBackground(() -> input.lines().map(Json::parse).forEach(commands::add));
        return commands;
    }

    /** Those of the partitions that a command's topic and partition leave in. */
    static List<TopicPartition> named(JsonNode command, Collection<TopicPartition> partitions) {
        return partitions.stream()
                .filter(held -> command.path("topic").asText(held.topic()).equals(held.topic()))
                .filter(held -> command.path("partition").asInt(held.partition()) == held.partition())
                .toList();
    }

    /** The time is taken here, since the recorder may hear two processes out of order. */
    static void say(String what, Object detail) {
        System.out.println(System.currentTimeMillis() + " " + what + " " + detail);
    }

    /** After an unclean election an offset is used again, and only the epoch tells the two records apart. */
    static void sayRecord(String what, ConsumerRecord<?, ?> record) {
        say(what, place(record) + " " + record.leaderEpoch().orElseThrow());
    }

    static void sayPartitions(String what, Collection<TopicPartition> partitions) {
        say(what, String.join(" ", partitions.stream().map(TopicPartition::toString).sorted().toList()));
    }

    static String place(ConsumerRecord<?, ?> record) {
        return record.topic() + "-" + record.partition() + " " + record.offset();
    }
}
