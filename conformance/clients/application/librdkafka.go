package main

import (
	"errors"
	"fmt"
	"log"
	"regexp"
	"slices"
	"time"

	"github.com/confluentinc/confluent-kafka-go/v2/kafka"
)

// errorNames has librdkafka's own names, which its Go wrapper does not tell.
var errorNames = map[kafka.ErrorCode]string{
	kafka.ErrAssignmentLost:      "ERR__ASSIGNMENT_LOST",
	kafka.ErrFencedInstanceID:    "ERR_FENCED_INSTANCE_ID",
	kafka.ErrIllegalGeneration:   "ERR_ILLEGAL_GENERATION",
	kafka.ErrRebalanceInProgress: "ERR_REBALANCE_IN_PROGRESS",
	kafka.ErrUnknownMemberID:     "ERR_UNKNOWN_MEMBER_ID",
}

// The library tells its generation only in its log.
var generationInLog = regexp.MustCompile(`JoinGroup response: GenerationId (\d+)`)

type pollLoop struct {
	settings
	consumer *kafka.Consumer
	failures map[record]int
	// resting has the records whose partitions are paused for their next try, and until when.
	resting map[record]time.Time
}

func runLibrdkafka(own settings, commands <-chan command) {
	config := kafka.ConfigMap{"enable.auto.commit": own.Commit == "auto"}
	if own.Logs == "" {
		config["go.logs.channel.enable"] = true
		config["debug"] = "cgrp"
	}
	for key, value := range own.Config {
		config[key] = value
	}
	// Scenarios that the Java client also plays have it, and librdkafka would refuse to start.
	delete(config, "max.poll.records")
	consumer := must(kafka.NewConsumer(&config))
	go func() {
		for line := range consumer.Logs() {
			if found := generationInLog.FindStringSubmatch(line.Message); found != nil {
				say("generation", found[1])
			}
		}
	}()
	loop := pollLoop{own, consumer, map[record]int{}, map[record]time.Time{}}
	loop.subscribe()
	for loop.obey(commands) && loop.poll() {
	}
	if err := consumer.Close(); err != nil {
		log.Print(err)
	}
}

func (l *pollLoop) subscribe() {
	switch {
	case l.Assign != nil:
		var partitions []kafka.TopicPartition
		for topic, numbers := range l.Assign {
			for _, number := range numbers {
				partitions = append(partitions, kafka.TopicPartition{Topic: &topic, Partition: number, Offset: kafka.OffsetStored})
			}
		}
		check(l.consumer.Assign(partitions))
	case l.Pattern != "":
		check(l.consumer.Subscribe("^"+l.Pattern+"$", l.onRebalance))
	default:
		check(l.consumer.SubscribeTopics(l.Topics, l.onRebalance))
	}
}

func labelsOf(partitions []kafka.TopicPartition) (labels []string) {
	for _, held := range partitions {
		labels = append(labels, fmt.Sprintf("%s-%d", *held.Topic, held.Partition))
	}
	return labels
}

func (l *pollLoop) onRebalance(_ *kafka.Consumer, event kafka.Event) error {
	switch change := event.(type) {
	case kafka.AssignedPartitions:
		sayPartitions("assigned", labelsOf(change.Partitions))
	case kafka.RevokedPartitions:
		if l.consumer.AssignmentLost() {
			sayPartitions("lost", labelsOf(change.Partitions))
			return nil
		}
		sayPartitions("revoked", labelsOf(change.Partitions))
		if l.CommitOnRevoke {
			committed(l.consumer.Commit())
		}
	}
	return nil
}

// obey is false once it has been told to stop.
func (l *pollLoop) obey(commands <-chan command) bool {
	for len(commands) > 0 {
		next := <-commands
		named := slices.DeleteFunc(must(l.consumer.Assignment()), func(held kafka.TopicPartition) bool {
			return !next.names(*held.Topic, held.Partition)
		})
		switch next.Do {
		case "stop":
			return false
		case "pause":
			check(l.consumer.Pause(named))
		case "resume":
			check(l.consumer.Resume(named))
		case "seek":
			for _, held := range named {
				must(l.consumer.SeekPartitions(record{*held.Topic, held.Partition, next.To}.place()))
			}
		default:
			log.Fatalf("The librdkafka application cannot play %s", next.Do)
		}
	}
	return true
}

// poll is false after a fatal error.
func (l *pollLoop) poll() bool {
	for failed, until := range l.resting {
		if time.Now().After(until) {
			delete(l.resting, failed)
			check(l.consumer.Resume(failed.place()))
		}
	}
	switch event := l.consumer.Poll(50).(type) {
	case *kafka.Message:
		l.handle(event)
	case kafka.Error:
		l.logError("Consumer error", event)
		if event.IsFatal() {
			say("died", nameOf(event))
			return false
		}
	}
	return true
}

func (r record) place() []kafka.TopicPartition {
	return []kafka.TopicPartition{{Topic: &r.topic, Partition: r.partition, Offset: kafka.Offset(r.offset)}}
}

func (l *pollLoop) handle(message *kafka.Message) {
	at := message.TopicPartition
	r := record{*at.Topic, at.Partition, int64(at.Offset)}
	sayRecord("handed", r)
	if (l.Commit == "before" && !committed(l.consumer.Commit())) || !l.attempt(r) {
		return
	}
	if l.Config["enable.auto.offset.store"] == "false" {
		if _, err := l.consumer.StoreMessage(message); err != nil {
			log.Print(err)
		}
	}
	switch l.Commit {
	case "sync":
		committed(l.consumer.Commit())
	case "sync-each":
		committed(l.consumer.CommitMessage(message))
	}
}

// attempt is false if the record is to come again.
func (l *pollLoop) attempt(r record) bool {
	for !l.process(r) {
		l.failures[r]++
		wait, isSpent := l.Retry.wait(l.failures[r]), l.failures[r] >= l.Retry.Attempts
		switch {
		case isSpent && l.OnError == "skip":
			return true
		case isSpent:
			l.rest(r, time.Second)
			return false
		case l.Retry.Pause:
			l.rest(r, wait)
			return false
		}
		time.Sleep(wait)
	}
	return true
}

func (l *pollLoop) rest(r record, length time.Duration) {
	check(l.consumer.Pause(r.place()))
	must(l.consumer.SeekPartitions(r.place()))
	l.resting[r] = time.Now().Add(length)
}

func committed(_ []kafka.TopicPartition, err error) bool {
	failure, hasFailed := errors.AsType[kafka.Error](err)
	if hasFailed && failure.Code() != kafka.ErrNoOffset {
		say("commit_failed", nameOf(failure))
		return false
	}
	return true
}

func nameOf(failure kafka.Error) string {
	if name, isKnown := errorNames[failure.Code()]; isKnown {
		return name
	}
	return failure.Code().String()
}
