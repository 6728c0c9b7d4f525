package offsetlab.conformance;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.ByteBuffer;
import java.util.EnumSet;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatRequestData;
import org.apache.kafka.common.message.HeartbeatRequestData;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.message.ShareAcknowledgeRequestData;
import org.apache.kafka.common.message.ShareFetchRequestData;
import org.apache.kafka.common.message.ShareFetchResponseData;
import org.apache.kafka.common.message.ShareGroupHeartbeatRequestData;
import org.apache.kafka.common.message.ShareGroupHeartbeatResponseData;
import org.apache.kafka.common.message.SyncGroupRequestData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.AbstractRequest;
import org.apache.kafka.common.requests.AbstractResponse;
import org.apache.kafka.common.requests.RequestHeader;

/** The group requests that one consumer has sent, in order, with the errors of their answers. */
final class Requests {
    private static final Set<ApiKeys> LISTED = EnumSet.of(
            ApiKeys.FIND_COORDINATOR, ApiKeys.JOIN_GROUP, ApiKeys.SYNC_GROUP, ApiKeys.HEARTBEAT, ApiKeys.LEAVE_GROUP,
            ApiKeys.CONSUMER_GROUP_HEARTBEAT, ApiKeys.OFFSET_FETCH, ApiKeys.LIST_OFFSETS, ApiKeys.OFFSET_COMMIT,
            ApiKeys.SHARE_GROUP_HEARTBEAT, ApiKeys.SHARE_FETCH, ApiKeys.SHARE_ACKNOWLEDGE);

    private final Clock clock;
    private final ArrayNode entries = Json.MAPPER.createArrayNode();

    Requests(Clock clock) {
        this.clock = clock;
    }

    /** Notes a request, and returns what will note its answer. */
    synchronized Consumer<AbstractResponse> sent(RequestHeader header, ByteBuffer body) {
        if (!LISTED.contains(header.apiKey())) {
            return response -> { };
        }
        ApiMessage request = AbstractRequest.parseRequest(header.apiKey(), header.apiVersion(), new ByteBufferAccessor(body)).request.data();
        ObjectNode entry = entries.addObject().put("at", clock.now()).put("api", header.apiKey().name);
        entry.put("generation", generationOf(request));
        // A heartbeat lists the member's partitions only when they have changed.
        if (request instanceof ConsumerGroupHeartbeatRequestData heartbeat && heartbeat.topicPartitions() != null) {
            entry.put("owned", heartbeat.topicPartitions().stream().mapToInt(topic -> topic.partitions().size()).sum());
        }
        if (request instanceof ShareFetchRequestData fetch) {
            entry.put("session_epoch", fetch.shareSessionEpoch());
            var batches = fetch.topics().stream().flatMap(topic -> topic.partitions().stream()).flatMap(one -> one.acknowledgementBatches().stream());
            entry.put("acknowledged", batches.mapToLong(batch -> batch.lastOffset() - batch.firstOffset() + 1).sum());
        }
        if (request instanceof ShareAcknowledgeRequestData acks) {
            entry.put("session_epoch", acks.shareSessionEpoch());
            var batches = acks.topics().stream().flatMap(topic -> topic.partitions().stream()).flatMap(one -> one.acknowledgementBatches().stream());
            entry.put("acknowledged", batches.mapToLong(batch -> batch.lastOffset() - batch.firstOffset() + 1).sum());
        }
        return response -> answered(entry, response);
    }

    private synchronized void answered(ObjectNode entry, AbstractResponse response) {
        var errors = response.errorCounts().keySet().stream().filter(error -> error != Errors.NONE);
        entry.put("answered", clock.now()).put("error", errors.map(Errors::name).sorted().findFirst().orElse(null));
        // A share consumer has no callback that would tell of its partitions.
        if (response.data() instanceof ShareGroupHeartbeatResponseData heartbeat && heartbeat.assignment() != null) {
            entry.put("assigned", heartbeat.assignment().topicPartitions().stream().mapToInt(topic -> topic.partitions().size()).sum());
        }
        if (response.data() instanceof ShareFetchResponseData fetched) {
            var runs = fetched.responses().stream().flatMap(topic -> topic.partitions().stream()).flatMap(one -> one.acquiredRecords().stream());
            entry.put("acquired", runs.mapToLong(run -> run.lastOffset() - run.firstOffset() + 1).sum());
        }
    }

    /** The generation or member epoch that a request names, or null. */
    private static Integer generationOf(ApiMessage request) {
        if (request instanceof SyncGroupRequestData sync) {
            return sync.generationId();
        }
        if (request instanceof HeartbeatRequestData heartbeat) {
            return heartbeat.generationId();
        }
        if (request instanceof ConsumerGroupHeartbeatRequestData heartbeat) {
            return heartbeat.memberEpoch();
        }
        if (request instanceof ShareGroupHeartbeatRequestData heartbeat) {
            return heartbeat.memberEpoch();
        }
        if (request instanceof OffsetCommitRequestData commit) {
            return commit.generationIdOrMemberEpoch();
        }
        return null;
    }

    synchronized void forget() {
        entries.removeAll();
    }

    synchronized JsonNode toJson() {
        return entries.deepCopy();
    }
}
