package main

/*
#include <stdio.h>
#include <stdlib.h>

// The Go client links librdkafka in, and does not wrap this.
void rd_kafka_conf_properties_show(FILE *out);

static char *properties(void) {
	char *text;
	size_t length;
	FILE *out = open_memstream(&text, &length);
	rd_kafka_conf_properties_show(out);
	fclose(out);
	return text;
}
*/
import "C"

import (
	"fmt"
	"strings"
	"time"

	"github.com/confluentinc/confluent-kafka-go/v2/kafka"
)

// The properties whose limits are tried.
var librdkafkaNumbers = map[string]string{
	"consumer": `session.timeout.ms heartbeat.interval.ms max.poll.interval.ms auto.commit.interval.ms fetch.min.bytes
		fetch.wait.max.ms fetch.message.max.bytes max.partition.fetch.bytes fetch.max.bytes socket.timeout.ms
		retry.backoff.ms topic.metadata.refresh.interval.ms`,
	"producer": `message.send.max.retries retries message.timeout.ms delivery.timeout.ms request.timeout.ms
		queue.buffering.max.ms linger.ms batch.size max.in.flight max.in.flight.requests.per.connection retry.backoff.ms
		topic.metadata.refresh.interval.ms transaction.timeout.ms sticky.partitioning.linger.ms`,
}

var librdkafkaCombinations = map[string][]string{
	"consumer": {
		"max.poll.records=100", "fetch.max.wait.ms=100", "default.api.timeout.ms=100",
		"auto.offset.reset=by_duration:PT1H", "auto.offset.reset=none", "auto.offset.reset=error", "auto.offset.reset=smallest",
		"enable.auto.commit=0", "enable.auto.offset.store=f",
		"session.timeout.ms=10000 heartbeat.interval.ms=10000",
		"max.poll.interval.ms=44999", "max.poll.interval.ms=45000",
		"fetch.max.bytes=999999", "fetch.max.bytes=1000000",
		"partition.assignment.strategy=sticky", "partition.assignment.strategy=cooperative-sticky",
		"partition.assignment.strategy=range,cooperative-sticky",
		"group.remote.assignor=range", "group.protocol=consumer group.remote.assignor=range",
		"group.protocol=consumer session.timeout.ms=30000", "group.protocol=consumer heartbeat.interval.ms=1000",
		"group.protocol=consumer partition.assignment.strategy=range", "group.protocol=consumer max.poll.interval.ms=1000",
	},
	"producer": {
		"partitioner.ignore.keys=true", "partitioner=random", "partitioner=round_robin",
		"request.required.acks=0", "acks=all", "linger.ms=0.5",
		"delivery.timeout.ms=10000", "message.timeout.ms=100 linger.ms=100", "message.timeout.ms=101 linger.ms=100",
		"message.timeout.ms=0 linger.ms=100",
		"enable.idempotence=true", "enable.idempotence=true request.required.acks=1", "enable.idempotence=true acks=1",
		"enable.idempotence=true max.in.flight=5", "enable.idempotence=true max.in.flight=6",
		"enable.idempotence=true message.send.max.retries=0",
		"transactional.id=t", "transactional.id=t enable.idempotence=false",
		"transactional.id=t message.timeout.ms=60000", "transactional.id=t message.timeout.ms=60001",
	},
}

func recordLibrdkafka(folder string) {
	var definitions []definition
	limits := map[string][2]int64{}
	// A Markdown table of each property's name, scope, range and default.
	for line := range strings.Lines(C.GoString(C.properties())) {
		cells := strings.Split(line, "|")
		if len(cells) < 5 || strings.HasPrefix(line, "Property") || strings.HasPrefix(line, "-") {
			continue
		}
		name := strings.TrimSpace(cells[0])
		definitions = append(definitions, definition{"librdkafka", name, strings.TrimSpace(cells[3])})
		var least, most int64
		// Where a topic's property repeats a global one's name, the global one counts.
		if _, err := fmt.Sscanf(cells[2], " %d .. %d", &least, &most); err == nil && limits[name] == [2]int64{} {
			limits[name] = [2]int64{least, most}
		}
	}
	define(folder, "librdkafka", definitions)
	for _, scope := range []string{"consumer", "producer"} {
		for name := range strings.FieldsSeq(librdkafkaNumbers[scope]) {
			least, most := limits[name][0], limits[name][1]
			for _, number := range []int64{least - 1, least, most, most + 1} {
				tryLibrdkafka(scope, config{name: fmt.Sprint(number)})
			}
		}
		for _, combination := range librdkafkaCombinations[scope] {
			tryLibrdkafka(scope, pairs(combination))
		}
	}
	recordPartitioners()
}

// The client is given no broker to connect to.
func tryLibrdkafka(scope string, changes config) {
	settings := kafka.ConfigMap{"log_level": 0}
	for name, value := range changes {
		settings[name] = value
	}
	accepted := false
	if scope == "consumer" {
		settings["group.id"] = "g"
		if consumer, err := kafka.NewConsumer(&settings); err == nil {
			accepted = true
			must(0, consumer.Close())
		}
	} else if producer, err := kafka.NewProducer(&settings); err == nil {
		accepted = true
		producer.Close()
	}
	emit(trial{"librdkafka", scope, changes, accepted})
}

func recordPartitioners() {
	cluster := must(kafka.NewMockCluster(1))
	defer cluster.Close()
	topic := "t"
	must(0, cluster.CreateTopic(topic, partitions, 1))
	for _, name := range []string{"consistent", "consistent_random", "murmur2", "murmur2_random", "fnv1a", "fnv1a_random"} {
		producer := must(kafka.NewProducer(&kafka.ConfigMap{"bootstrap.servers": cluster.BootstrapServers(), "partitioner": name}))
		place("librdkafka", name, func(key []byte) int32 {
			// Longer than records without a key stick to a partition.
			time.Sleep(15 * time.Millisecond)
			anywhere := kafka.TopicPartition{Topic: &topic, Partition: kafka.PartitionAny}
			delivered := make(chan kafka.Event, 1)
			must(0, producer.Produce(&kafka.Message{TopicPartition: anywhere, Key: key}, delivered))
			return (<-delivered).(*kafka.Message).TopicPartition.Partition
		})
		producer.Close()
	}
}
