package offsetlab.conformance;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.apache.kafka.clients.producer.internals.BuiltInPartitioner;
import org.apache.kafka.common.utils.Utils;

/** Where Kafka puts a key, and a group of the same name. */
final class Hashes {
    private static final int[] LETTERS = "abcxyzABC0123456789_-.:éßжя日本🙂".codePoints().toArray();
    /** The second has the hash code that Math.abs cannot make positive. */
    private static final List<String> FIXED = List.of("user_123", "polygenelubricants", "my-group", "key-7");

    private Hashes() {}

    static List<String> record(long seed, int count) {
        Random random = new Random(seed);
        List<String> lines = new ArrayList<>();
        for (int index = 0; index < count; index++) {
            int[] letters = random.ints(1 + random.nextInt(20), 0, LETTERS.length).map(i -> LETTERS[i]).toArray();
            String key = index < FIXED.size() ? FIXED.get(index) : new String(letters, 0, letters.length);
            int partitions = index == 0 ? 3 : 1 + random.nextInt(60);
            byte[] bytes = key.getBytes(StandardCharsets.UTF_8);
            lines.add(Json.object()
                    .put("key", key)
                    .put("partitions", partitions)
                    .put("murmur2", Utils.murmur2(bytes))
                    .put("partition", BuiltInPartitioner.partitionForKey(bytes, partitions))
                    .put("offsets_partition", Utils.abs(key.hashCode()) % 50)
                    .toString());
        }
        return lines;
    }
}
