package main

import (
	"fmt"
	"reflect"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/IBM/sarama"
)

// The fields whose limits are tried.
var saramaNumbers = map[string]string{
	"consumer": `Consumer.Group.Session.Timeout Consumer.Group.Heartbeat.Interval Consumer.Group.Rebalance.Timeout
		Consumer.Offsets.AutoCommit.Interval Consumer.Fetch.Min Consumer.Fetch.Default Consumer.Fetch.MaxBytes
		Consumer.MaxWaitTime Metadata.RefreshFrequency Metadata.Retry.Backoff Net.ReadTimeout ChannelBufferSize`,
	"producer": `Producer.Retry.Max Producer.Retry.Backoff Producer.Timeout Producer.Flush.Frequency Producer.Flush.Bytes
		Net.MaxOpenRequests Metadata.RefreshFrequency`,
}

const idempotent = "Producer.Idempotent=true Producer.RequiredAcks=WaitForAll Net.MaxOpenRequests=1"

var saramaCombinations = map[string][]string{
	"consumer": {
		"Consumer.Group.Session.Timeout=3ms Consumer.Group.Heartbeat.Interval=1ms",
		"Consumer.Group.Session.Timeout=2ms Consumer.Group.Heartbeat.Interval=1ms",
		"Consumer.Group.Heartbeat.Interval=10s",
		"Consumer.Group.Rebalance.Timeout=5s",
		"Consumer.Offsets.Initial=OffsetOldest",
		"Consumer.IsolationLevel=ReadCommitted",
		"Consumer.Group.InstanceId=pod-1.a_b",
		"Consumer.Group.InstanceId=pod/1",
		"Consumer.Group.InstanceId=..",
	},
	"producer": {
		"Producer.RequiredAcks=NoResponse",
		"Producer.Idempotent=true",
		"Producer.Idempotent=true Producer.RequiredAcks=WaitForAll",
		"Producer.Idempotent=true Net.MaxOpenRequests=1",
		idempotent,
		idempotent + " Producer.Retry.Max=0",
		idempotent + " Producer.Transaction.ID=t",
		"Producer.Transaction.ID=t",
		"Producer.Flush.Frequency=5m",
	},
}

var constants = map[string]any{
	"OffsetOldest": sarama.OffsetOldest, "OffsetNewest": sarama.OffsetNewest,
	"ReadCommitted": sarama.ReadCommitted, "ReadUncommitted": sarama.ReadUncommitted,
	"NoResponse": sarama.NoResponse, "WaitForLocal": sarama.WaitForLocal, "WaitForAll": sarama.WaitForAll,
}

func recordSarama(folder string) {
	define(folder, "sarama", fields("", reflect.ValueOf(*sarama.NewConfig())))
	for _, scope := range []string{"consumer", "producer"} {
		for name := range strings.FieldsSeq(saramaNumbers[scope]) {
			unit := ""
			if field(sarama.NewConfig(), name).Type() == reflect.TypeFor[time.Duration]() {
				unit = "ms"
			}
			for number := -1; number <= 2; number++ {
				trySarama(scope, config{name: fmt.Sprint(number, unit)})
			}
		}
		for _, combination := range saramaCombinations[scope] {
			trySarama(scope, pairs(combination))
		}
	}
	for _, constructor := range []sarama.PartitionerConstructor{
		sarama.NewHashPartitioner, sarama.NewReferenceHashPartitioner,
		sarama.NewConsistentCRCHashPartitioner, sarama.NewMurmur2Partitioner, sarama.NewRoundRobinPartitioner,
	} {
		place("sarama", written(reflect.ValueOf(constructor)), partitionOf(constructor("t")))
	}
}

func partitionOf(partitioner sarama.Partitioner) func([]byte) int32 {
	return func(key []byte) int32 {
		var message sarama.ProducerMessage
		if key != nil {
			message.Key = sarama.ByteEncoder(key)
		}
		return must(partitioner.Partition(&message, partitions))
	}
}

// fields lists the leaves of the anonymous structs that make up a sarama.Config.
func fields(prefix string, group reflect.Value) (found []definition) {
	for index := range group.NumField() {
		name, value := prefix+group.Type().Field(index).Name, group.Field(index)
		if value.Kind() == reflect.Struct && value.Type().Name() == "" {
			found = append(found, fields(name+".", value)...)
		} else {
			found = append(found, definition{"sarama", name, written(value)})
		}
	}
	return found
}

// written is a value as a Go programmer would name it, or empty if it has no name.
func written(value reflect.Value) string {
	for name, constant := range constants {
		if value.Comparable() && value.Interface() == constant {
			return name
		}
	}
	switch typed := value.Interface().(type) {
	case sarama.PartitionerConstructor:
		return strings.TrimPrefix(runtime.FuncForPC(value.Pointer()).Name(), "github.com/IBM/sarama.")
	case []sarama.BalanceStrategy:
		var names []string
		for _, strategy := range typed {
			names = append(names, strategy.Name())
		}
		return strings.Join(names, ",")
	case time.Duration, bool, string, int, int32, int64:
		return fmt.Sprint(typed)
	}
	return ""
}

func field(settings *sarama.Config, path string) reflect.Value {
	value := reflect.ValueOf(settings).Elem()
	for name := range strings.SplitSeq(path, ".") {
		value = value.FieldByName(name)
	}
	return value
}

func trySarama(scope string, changes config) {
	settings := sarama.NewConfig()
	settings.Version = sarama.MaxVersion
	for name, text := range changes {
		target := field(settings, name)
		switch {
		case constants[text] != nil:
			target.Set(reflect.ValueOf(constants[text]))
		case target.Type() == reflect.TypeFor[time.Duration]():
			target.SetInt(int64(must(time.ParseDuration(text))))
		case target.Kind() == reflect.Bool:
			target.SetBool(must(strconv.ParseBool(text)))
		case target.Kind() == reflect.String:
			target.SetString(text)
		default:
			target.SetInt(must(strconv.ParseInt(text, 10, 64)))
		}
	}
	emit(trial{"sarama", scope, changes, settings.Validate() == nil})
}
