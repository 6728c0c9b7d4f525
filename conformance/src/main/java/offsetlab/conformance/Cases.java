package offsetlab.conformance;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.TreeSet;

/** Random groups to assign: fresh, settled and then disturbed, or with arbitrary and conflicting claims. */
final class Cases {
    private static final List<String> TOPICS = List.of("orders", "t1", "t10", "t2", "logs", "iot.raw", "A", "pay_ments");

    private final Random random;

    Cases(long seed) {
        random = new Random(seed);
    }

    ObjectNode next(String assignor) {
        ObjectNode group = Json.object().put("assignor", assignor);
        List<String> names = new ArrayList<>(TOPICS);
        Collections.shuffle(names, random);
        List<String> topics = names.subList(0, 1 + random.nextInt(4));
        boolean large = random.nextInt(10) == 0;
        boolean shares = assignor.equals(Assignors.SIMPLE);
        // Partitions are shared only where the members outnumber them.
        boolean crowded = shares && random.nextBoolean();
        topics.forEach(topic -> group.withObject("topics").put(topic, 1 + random.nextInt(crowded ? 4 : large ? 60 : 10)));
        boolean equal = random.nextBoolean();
        ArrayNode members = group.putArray("members");
        int count = 1 + random.nextInt((large ? 30 : 6) * (crowded ? 2 : 1));
        for (int index = 0; index < count; index++) {
            members.add(member(index, topics, equal));
        }
        switch (random.nextInt(4)) {
            case 0 -> { }
            case 1 -> claimAtRandom(group, shares ? count : Assignors.isServerSide(assignor) ? 1 : 2);
            default -> {
                JsonNode settled = Assignors.assign(group);
                members.forEach(m -> ((ObjectNode) m).put("generation", 3).set("owned", settled.get(m.get("id").asText())));
                for (int left = random.nextInt(3); left > 0 && members.size() > 1; left--) {
                    members.remove(random.nextInt(members.size()));
                }
                for (int joined = random.nextInt(3); joined > 0; joined--) {
                    members.add(member(count + joined, topics, equal));
                }
                if (shares && random.nextInt(3) == 0) {
                    resubscribeOrGrow(group, topics);
                }
            }
        }
        return group;
    }

    private ObjectNode member(int index, List<String> topics, boolean equal) {
        ObjectNode member = Json.object().put("id", "c" + index + "-" + Integer.toHexString(random.nextInt(4096)));
        if (random.nextInt(5) == 0) {
            member.put("instance_id", "pod-" + random.nextInt(50) + "-" + index);
        }
        String certain = topics.get(random.nextInt(topics.size()));
        ArrayNode subscription = member.putArray("topics");
        topics.stream().filter(topic -> equal || topic.equals(certain) || random.nextBoolean()).forEach(subscription::add);
        return member;
    }

    /** One member takes up every topic and another keeps only one, or else a topic gains partitions. */
    private void resubscribeOrGrow(ObjectNode group, List<String> topics) {
        JsonNode members = group.get("members");
        String topic = topics.get(random.nextInt(topics.size()));
        if (members.size() > 1 && random.nextBoolean()) {
            ((ObjectNode) members.get(0)).putArray("topics").add(topic);
            ((ObjectNode) members.get(1)).set("topics", Json.MAPPER.valueToTree(topics));
        } else {
            group.withObject("topics").put(topic, group.get("topics").get(topic).asInt() + 1 + random.nextInt(4));
        }
    }

    private void claimAtRandom(ObjectNode group, int mostClaims) {
        JsonNode members = group.get("members");
        Map<Integer, Map<String, TreeSet<Integer>>> claims = new TreeMap<>();
        for (var topic : group.get("topics").properties()) {
            for (int partition = 0; partition < topic.getValue().asInt(); partition++) {
                for (int left = random.nextInt(mostClaims + 1); left > 0; left--) {
                    int member = random.nextInt(members.size());
                    if (Json.strings(members.get(member).get("topics")).contains(topic.getKey())) {
                        var owned = claims.computeIfAbsent(member, any -> new TreeMap<>());
                        owned.computeIfAbsent(topic.getKey(), any -> new TreeSet<>()).add(partition);
                    }
                }
            }
        }
        claims.forEach((member, owned) -> ((ObjectNode) members.get(member))
                .put("generation", 1 + random.nextInt(3))
                .set("owned", Json.MAPPER.valueToTree(owned)));
    }
}
