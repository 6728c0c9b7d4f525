package offsetlab.conformance;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor.Subscription;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.apache.kafka.clients.consumer.RangeAssignor;
import org.apache.kafka.clients.consumer.RoundRobinAssignor;
import org.apache.kafka.clients.consumer.StickyAssignor;
import org.apache.kafka.clients.consumer.internals.AbstractPartitionAssignor;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.coordinator.group.api.assignor.PartitionAssignor;
import org.apache.kafka.coordinator.group.api.assignor.SubscribedTopicDescriber;
import org.apache.kafka.coordinator.group.api.assignor.SubscriptionType;
import org.apache.kafka.coordinator.group.assignor.SimpleAssignor;
import org.apache.kafka.coordinator.group.assignor.UniformAssignor;
import org.apache.kafka.coordinator.group.modern.Assignment;
import org.apache.kafka.coordinator.group.modern.GroupSpecImpl;
import org.apache.kafka.coordinator.group.modern.MemberSubscriptionAndAssignmentImpl;

/** Runs Kafka's own assignor classes on cases in the shape that `offsetlab assign` reads. */
final class Assignors {
    static final Map<String, Supplier<AbstractPartitionAssignor>> CLIENT_SIDE = Map.of(
            "range", RangeAssignor::new,
            "roundrobin", RoundRobinAssignor::new,
            "sticky", StickyAssignor::new,
            "cooperative-sticky", CooperativeStickyAssignor::new);
    static final String SIMPLE = "simple";
    private static final List<String> ALL = List.of("range", "roundrobin", "sticky", "cooperative-sticky", "uniform", "server-range");

    /** The call to Kafka, and apart from it the work of reading its answer, so that the call can be timed alone. */
    private interface Call {
        Supplier<Map<String, List<TopicPartition>>> run();
    }

    private Assignors() {}

    static boolean isServerSide(String assignor) {
        return !CLIENT_SIDE.containsKey(assignor);
    }

    static List<String> record(long seed, int count) {
        Cases cases = new Cases(seed);
        List<String> lines = new ArrayList<>();
        for (int index = 0; index < count; index++) {
            ObjectNode group = cases.next(ALL.get(index % ALL.size()));
            lines.add(group.set("expected", assign(group)).toString());
        }
        // These come last and in their own number, so that the others stay the same for a seed.
        for (int index = 0; index < count / 3; index++) {
            ObjectNode group = cases.next(SIMPLE);
            lines.add(group.set("expected", assign(group)).toString());
        }
        return lines;
    }

    /** Prints each case's best time in microseconds, after enough runs to warm the JIT. */
    static void time(Path cases) throws IOException {
        for (String line : Files.readAllLines(cases)) {
            Call call = prepare(Json.MAPPER.readTree(line));
            long best = Long.MAX_VALUE;
            long until = System.nanoTime() + 3_000_000_000L;
            for (int runs = 0; runs < 3 || System.nanoTime() < until; runs++) {
                long start = System.nanoTime();
                call.run();
                best = Math.min(best, System.nanoTime() - start);
            }
            System.out.println(best / 1000);
        }
    }

    static JsonNode assign(JsonNode group) {
        Map<String, Map<String, TreeSet<Integer>>> answer = new TreeMap<>();
        prepare(group).run().get().forEach((member, partitions) -> answer.put(member, byTopic(partitions)));
        return Json.MAPPER.valueToTree(answer);
    }

    static Map<String, TreeSet<Integer>> byTopic(Iterable<TopicPartition> partitions) {
        Map<String, TreeSet<Integer>> topics = new TreeMap<>();
        partitions.forEach(tp -> topics.computeIfAbsent(tp.topic(), any -> new TreeSet<>()).add(tp.partition()));
        return topics;
    }

    private static Call prepare(JsonNode group) {
        Map<String, Integer> counts = new TreeMap<>();
        for (JsonNode member : group.get("members")) {
            Json.strings(member.get("topics")).forEach(topic -> counts.put(topic, group.get("topics").get(topic).asInt()));
        }
        String assignor = group.get("assignor").asText();
        return isServerSide(assignor) ? onServer(group, counts) : onClient(group, counts, CLIENT_SIDE.get(assignor));
    }

    private static List<TopicPartition> owned(JsonNode member) {
        List<TopicPartition> owned = new ArrayList<>();
        Set<String> topics = new TreeSet<>();
        member.path("owned").fieldNames().forEachRemaining(topics::add);
        topics.forEach(topic -> member.get("owned").get(topic).forEach(n -> owned.add(new TopicPartition(topic, n.asInt()))));
        return owned;
    }

    private static Optional<String> instance(JsonNode member) {
        return Optional.ofNullable(member.path("instance_id").textValue());
    }

    // Outside a live consumer, only this constructor can tell an assignor its generation.
    @SuppressWarnings("removal")
    private static Call onClient(JsonNode group, Map<String, Integer> counts, Supplier<AbstractPartitionAssignor> assignor) {
        Map<String, Subscription> subscriptions = new HashMap<>();
        for (JsonNode member : group.get("members")) {
            String id = member.get("id").asText();
            List<String> topics = Json.strings(member.get("topics"));
            int generation = member.path("generation").asInt(-1);
            AbstractPartitionAssignor own = assignor.get();
            if (member.has("generation")) {
                var metadata = new ConsumerGroupMetadata("group", generation, id, instance(member));
                own.onAssignment(new ConsumerPartitionAssignor.Assignment(owned(member)), metadata);
            }
            var userData = own.subscriptionUserData(new HashSet<>(topics));
            Subscription subscription = new Subscription(topics, userData, owned(member), generation, Optional.empty());
            subscription.setGroupInstanceId(instance(member));
            subscriptions.put(id, subscription);
        }
        return () -> {
            subscriptions.values().stream().filter(s -> s.userData() != null).forEach(s -> s.userData().rewind());
            var answer = assignor.get().assign(counts, subscriptions);
            return () -> answer;
        };
    }

    /** The k-th topic by name gets the UUID whose high half is k. */
    private static Call onServer(JsonNode group, Map<String, Integer> counts) {
        List<String> names = new ArrayList<>(counts.keySet());
        Map<String, MemberSubscriptionAndAssignmentImpl> members = new HashMap<>();
        Map<Uuid, Map<Integer, String>> owners = new HashMap<>();
        for (JsonNode member : group.get("members")) {
            String id = member.get("id").asText();
            Set<Uuid> topics = new HashSet<>();
            Json.strings(member.get("topics")).forEach(topic -> topics.add(new Uuid(names.indexOf(topic) + 1, 0)));
            Map<Uuid, Set<Integer>> held = new HashMap<>();
            byTopic(owned(member)).forEach((topic, numbers) -> {
                Uuid uuid = new Uuid(names.indexOf(topic) + 1, 0);
                held.put(uuid, new HashSet<>(numbers));
                numbers.forEach(number -> owners.computeIfAbsent(uuid, any -> new HashMap<>()).put(number, id));
            });
            members.put(id, new MemberSubscriptionAndAssignmentImpl(Optional.empty(), instance(member), topics, new Assignment(held)));
        }
        boolean equal = members.values().stream().map(m -> m.subscribedTopicIds()).distinct().count() == 1;
        var spec = new GroupSpecImpl(members, equal ? SubscriptionType.HOMOGENEOUS : SubscriptionType.HETEROGENEOUS, owners);
        int[] sizes = counts.values().stream().mapToInt(Integer::intValue).toArray();
        var describer = new SubscribedTopicDescriber() {
            @Override
            public int numPartitions(Uuid topic) {
                return sizes[(int) topic.getMostSignificantBits() - 1];
            }

            @Override
            public Set<String> racksForPartition(Uuid topic, int partition) {
                return Set.of();
            }
        };
        PartitionAssignor assignor = switch (group.get("assignor").asText()) {
            case "uniform" -> new UniformAssignor();
            case SIMPLE -> new SimpleAssignor();
            default -> new org.apache.kafka.coordinator.group.assignor.RangeAssignor();
        };
        return () -> {
            var answer = assignor.assign(spec, describer);
            return () -> {
                Map<String, List<TopicPartition>> named = new HashMap<>();
                members.keySet().forEach(id -> named.put(id, new ArrayList<>()));
                answer.members().forEach((id, assignment) -> assignment.partitions().forEach((topic, numbers) -> numbers.forEach(
                        number -> named.get(id).add(new TopicPartition(names.get((int) topic.getMostSignificantBits() - 1), number)))));
                return named;
            };
        };
    }
}
