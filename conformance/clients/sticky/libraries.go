package main

import (
	"bytes"
	"encoding/binary"
	"log"
	"maps"
	"slices"

	"github.com/IBM/sarama"
	"github.com/confluentinc/confluent-kafka-go/v2/kafka"
)

// subscription is what the member sends in JoinGroup.
func (m *member) subscription() sarama.ConsumerGroupMemberMetadata {
	sent := sarama.ConsumerGroupMemberMetadata{Version: 2, Topics: m.Topics, GenerationID: m.Generation}
	for _, topic := range slices.Sorted(maps.Keys(m.Owned)) {
		sent.OwnedPartitions = append(sent.OwnedPartitions, &sarama.OwnedPartition{Topic: topic, Partitions: m.Owned[topic]})
	}
	return sent
}

func observeSarama(g group, strategy func() sarama.BalanceStrategy) *outcome {
	return observe(g, saramaRuns, func(int) plan { return askSarama(g, strategy()) })
}

func askSarama(g group, strategy sarama.BalanceStrategy) plan {
	members := map[string]sarama.ConsumerGroupMemberMetadata{}
	for _, m := range g.Members {
		sent := m.subscription()
		// An eager member owns nothing by now, and returns the user data of its last assignment instead.
		if strategy.Name() == sarama.StickyBalanceStrategyName {
			sent.OwnedPartitions = nil
			if m.Generation >= 0 {
				sent.UserData = must(strategy.AssignmentData(m.ID, m.Owned, m.Generation))
			}
		}
		members[m.ID] = sent
	}
	topics := map[string][]int32{}
	for _, p := range g.partitions() {
		topics[p.topic] = append(topics[p.topic], p.number)
	}
	return must(strategy.Plan(members, topics))
}

// librdkafka does not export its assignors. So a scripted coordinator on loopback tells a real consumer that it
// leads this group, and the answer is the SyncGroup request that it sends. Nothing is closed, since the process ends here.
func askLibrdkafka(g group) plan {
	broker := sarama.NewMockBrokerAddr(reporter{log.Default()}, 1, "127.0.0.1:0")
	broker.SetHandlerByMap(script(g, broker))
	consumer := must(kafka.NewConsumer(&kafka.ConfigMap{
		"bootstrap.servers":             broker.Addr(),
		"group.id":                      "g",
		"partition.assignment.strategy": "cooperative-sticky",
		"enable.auto.commit":            false,
		// It logs every contested claim as an error.
		"log_level": 2,
	}))
	must(0, consumer.SubscribeTopics(g.topicNames(), nil))

	for ; ; consumer.Poll(5) {
		for _, exchange := range broker.History() {
			if sync, isSync := exchange.Request.(*sarama.SyncGroupRequest); isSync {
				answer := plan{}
				for _, share := range sync.GroupAssignments {
					answer[share.MemberId] = decodeAssignment(share.Assignment)
				}
				return answer
			}
		}
	}
}

// librdkafka can list a topic twice in one assignment, and sarama's decoder would keep only the last entry.
func decodeAssignment(encoded []byte) map[string][]int32 {
	rest, topics := bytes.NewBuffer(encoded), map[string][]int32{}
	short := func() int { return int(binary.BigEndian.Uint16(rest.Next(2))) }
	long := func() int32 { return int32(binary.BigEndian.Uint32(rest.Next(4))) }
	short() // The version.
	for range long() {
		topic := string(rest.Next(short()))
		for range long() {
			topics[topic] = append(topics[topic], long())
		}
	}
	return topics
}

func script(g group, broker *sarama.MockBroker) map[string]sarama.MockResponse {
	t := reporter{log.Default()}
	// Topics are listed by name.
	metadata := &sarama.MetadataResponse{Version: 1, ControllerID: broker.BrokerID()}
	metadata.AddBroker(broker.Addr(), broker.BrokerID())
	// librdkafka reserves memory in proportion to the response, and a terser one can leave it too little to parse in.
	replicas := []int32{broker.BrokerID(), 2, 3, 4, 5}
	for _, p := range g.partitions() {
		metadata.AddTopicPartition(p.topic, p.number, broker.BrokerID(), replicas, replicas, nil, sarama.ErrNoError)
	}
	leader := g.Members[0].ID
	join := &sarama.JoinGroupResponse{
		GenerationId: lastGeneration + 1, GroupProtocol: "cooperative-sticky", LeaderId: leader, MemberId: leader,
	}
	for _, m := range g.Members {
		var encoder sarama.JoinGroupRequest
		sent := m.subscription()
		must(0, encoder.AddGroupProtocolMetadata(join.GroupProtocol, &sent))
		join.Members = append(join.Members, sarama.GroupMember{MemberId: m.ID, Metadata: encoder.OrderedGroupProtocols[0].Metadata})
	}
	// The oldest versions with which librdkafka joins a group, of Metadata, OffsetCommit and OffsetFetch, and then of
	// FindCoordinator, JoinGroup, Heartbeat, LeaveGroup, SyncGroup and ApiVersions.
	apis := []sarama.ApiVersionsResponseKey{
		{ApiKey: 3, MaxVersion: 1}, {ApiKey: 8, MaxVersion: 2}, {ApiKey: 9, MaxVersion: 1},
		{ApiKey: 10}, {ApiKey: 11}, {ApiKey: 12}, {ApiKey: 13}, {ApiKey: 14}, {ApiKey: 18},
	}
	return map[string]sarama.MockResponse{
		"ApiVersionsRequest":     sarama.NewMockApiVersionsResponse(t).SetApiKeys(apis),
		"MetadataRequest":        sarama.NewMockWrapper(metadata),
		"FindCoordinatorRequest": sarama.NewMockFindCoordinatorResponse(t).SetCoordinator(sarama.CoordinatorGroup, "g", broker),
		"JoinGroupRequest":       sarama.NewMockWrapper(join),
		"SyncGroupRequest":       sarama.NewMockSyncGroupResponse(t),
		"HeartbeatRequest":       sarama.NewMockHeartbeatResponse(t),
		"LeaveGroupRequest":      sarama.NewMockLeaveGroupResponse(t),
	}
}

// reporter stands where sarama's mocks expect a running test.
type reporter struct{ *log.Logger }

func (r reporter) Error(values ...any)                 { r.Print(values...) }
func (r reporter) Errorf(format string, values ...any) { r.Printf(format, values...) }
func (r reporter) Helper()                             {}
