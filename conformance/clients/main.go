// Command clients records where sarama and librdkafka put keys, and how they assign partitions.
package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/IBM/sarama"
	"github.com/confluentinc/confluent-kafka-go/v2/kafka"
)

type placement struct {
	Key        string `json:"key"`
	Partitions int32  `json:"partitions"`
	Sarama     int32  `json:"sarama"`
	Librdkafka int32  `json:"librdkafka"`
}

// assignment maps each member to its topics and their partitions.
type assignment map[string]map[string][]int32

type group struct {
	Client   string           `json:"client"`
	Assignor string           `json:"assignor"`
	Topics   map[string]int32 `json:"topics"`
	Members  int              `json:"members"`
	Assigned assignment       `json:"assigned"`
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// Reads the keys to place from standard input, and prints one JSON value a line.
func main() {
	// librdkafka's own stand-in for a broker: keys are placed, and partitions assigned, by the client.
	cluster := must(kafka.NewMockCluster(1))
	defer cluster.Close()
	out := json.NewEncoder(os.Stdout)
	emit := func(value any) { must(0, out.Encode(value)) }
	emit(versions())

	producer := must(kafka.NewProducer(&kafka.ConfigMap{"bootstrap.servers": cluster.BootstrapServers(), "linger.ms": 0}))
	defer producer.Close()
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		var placed placement
		must(0, json.Unmarshal(lines.Bytes(), &placed))
		topic := createTopic(cluster, "keys", placed.Partitions)
		placed.Sarama = must(sarama.NewHashPartitioner(topic).Partition(&sarama.ProducerMessage{Key: sarama.StringEncoder(placed.Key)}, placed.Partitions))
		anywhere := kafka.TopicPartition{Topic: &topic, Partition: kafka.PartitionAny}
		delivered := make(chan kafka.Event, 1)
		must(0, producer.Produce(&kafka.Message{TopicPartition: anywhere, Key: []byte(placed.Key)}, delivered))
		placed.Librdkafka = (<-delivered).(*kafka.Message).TopicPartition.Partition
		emit(placed)
	}

	var groups []*group
	var running sync.WaitGroup
	for _, shape := range []struct {
		partitions []int32
		members    int
	}{{[]int32{3}, 2}, {[]int32{4}, 3}, {[]int32{3}, 4}, {[]int32{12}, 5}, {[]int32{5, 7}, 3}} {
		topics := map[string]int32{}
		for _, count := range shape.partitions {
			topics[createTopic(cluster, "t", count)] = count
		}
		for _, strategy := range []sarama.BalanceStrategy{sarama.NewBalanceStrategyRange(), sarama.NewBalanceStrategyRoundRobin()} {
			planned := &group{"sarama", strategy.Name(), topics, shape.members, assignment{}}
			planWithSarama(planned, strategy)
			joined := &group{"librdkafka", strategy.Name(), topics, shape.members, assignment{}}
			running.Go(func() { joinWithLibrdkafka(joined, cluster.BootstrapServers()) })
			groups = append(groups, planned, joined)
		}
	}
	running.Wait()
	for _, done := range groups {
		emit(done)
	}
}

func versions() map[string]string {
	_, librdkafka := kafka.LibraryVersion()
	found := map[string]string{"librdkafka_version": librdkafka}
	build, _ := debug.ReadBuildInfo()
	for _, module := range build.Deps {
		if module.Path == "github.com/IBM/sarama" {
			found["sarama_version"] = module.Version
		}
	}
	return found
}

var created = map[string]bool{}

func createTopic(cluster *kafka.MockCluster, stem string, partitions int32) string {
	name := fmt.Sprintf("%s%d", stem, partitions)
	if !created[name] {
		created[name] = true
		must(0, cluster.CreateTopic(name, int(partitions), 1))
	}
	return name
}

func (g *group) topicNames() (names []string) {
	for name := range g.Topics {
		names = append(names, name)
	}
	slices.Sort(names)
	return names
}

func (g *group) partitionCount() (total int) {
	for _, count := range g.Topics {
		total += int(count)
	}
	return total
}

func pollAndCountHeld(consumers []*kafka.Consumer) (held int) {
	for _, consumer := range consumers {
		consumer.Poll(20)
		held += len(must(consumer.Assignment()))
	}
	return held
}

func planWithSarama(g *group, strategy sarama.BalanceStrategy) {
	members := map[string]sarama.ConsumerGroupMemberMetadata{}
	for number := 1; number <= g.Members; number++ {
		members[fmt.Sprint("c", number)] = sarama.ConsumerGroupMemberMetadata{Topics: g.topicNames()}
	}
	partitions := map[string][]int32{}
	for topic, count := range g.Topics {
		for number := range count {
			partitions[topic] = append(partitions[topic], number)
		}
	}
	plan := must(strategy.Plan(members, partitions))
	for member := range members {
		g.Assigned[member] = map[string][]int32{}
		for topic, numbers := range plan[member] {
			g.Assigned[member][topic] = slices.Sorted(slices.Values(numbers))
		}
	}
}

func joinWithLibrdkafka(g *group, servers string) {
	var consumers []*kafka.Consumer
	for number := 1; number <= g.Members; number++ {
		consumer := must(kafka.NewConsumer(&kafka.ConfigMap{
			"bootstrap.servers": servers,
			"group.id":          fmt.Sprint(g.Assignor, g.topicNames(), g.Members),
			// The stand-in's member ids are arbitrary, so instance ids give the order.
			"group.instance.id":             fmt.Sprint("c", number),
			"partition.assignment.strategy": g.Assignor,
		}))
		defer consumer.Close()
		must(0, consumer.SubscribeTopics(g.topicNames(), nil))
		consumers = append(consumers, consumer)
	}
	// An early generation can lack a member, so a complete assignment counts only once it has lasted.
	deadline := time.Now().Add(2 * time.Minute)
	for completeSince := time.Now(); time.Since(completeSince) < 10*time.Second; {
		if time.Now().After(deadline) {
			log.Fatalf("librdkafka's %s group on %v did not settle", g.Assignor, g.topicNames())
		}
		if pollAndCountHeld(consumers) != g.partitionCount() {
			completeSince = time.Now()
		}
	}
	for index, consumer := range consumers {
		held := map[string][]int32{}
		for _, partition := range must(consumer.Assignment()) {
			held[*partition.Topic] = append(held[*partition.Topic], partition.Partition)
			slices.Sort(held[*partition.Topic])
		}
		g.Assigned[fmt.Sprint("c", index+1)] = held
	}
}
