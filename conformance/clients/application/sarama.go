package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/IBM/sarama"
)

// fatalToSarama names the errors of Consume that no second call can mend.
var fatalToSarama = map[error]string{
	sarama.ErrFencedInstancedId:         "ErrFencedInstancedId",
	sarama.ErrGroupMaxSizeReached:       "ErrGroupMaxSizeReached",
	sarama.ErrInconsistentGroupProtocol: "ErrInconsistentGroupProtocol",
}

var strategies = map[string]func() sarama.BalanceStrategy{
	"range":              sarama.NewBalanceStrategyRange,
	"roundrobin":         sarama.NewBalanceStrategyRoundRobin,
	"sticky":             sarama.NewBalanceStrategySticky,
	"cooperative-sticky": sarama.NewBalanceStrategyCooperativeSticky,
}

// saramaConfig reads the Java client's names, so that one scenario serves every client.
func saramaConfig(own settings) *sarama.Config {
	config := sarama.NewConfig()
	group, offsets := &config.Consumer.Group, &config.Consumer.Offsets
	offsets.AutoCommit.Enable = own.Commit == "auto"
	config.Consumer.Return.Errors = own.Logs != ""
	times := map[string]*time.Duration{
		"session.timeout.ms":      &group.Session.Timeout,
		"heartbeat.interval.ms":   &group.Heartbeat.Interval,
		"max.poll.interval.ms":    &group.Rebalance.Timeout,
		"auto.commit.interval.ms": &offsets.AutoCommit.Interval,
		"metadata.max.age.ms":     &config.Metadata.RefreshFrequency,
		"request.timeout.ms":      &config.Net.ReadTimeout,
	}
	for key, value := range own.Config {
		switch key {
		case "bootstrap.servers", "group.id", "max.poll.records":
		case "client.id":
			config.ClientID = value
		case "group.instance.id":
			group.InstanceId = value
		case "auto.offset.reset":
			offsets.Initial = map[string]int64{"earliest": sarama.OffsetOldest, "latest": sarama.OffsetNewest}[value]
		case "isolation.level":
			config.Consumer.IsolationLevel = map[string]sarama.IsolationLevel{"read_committed": sarama.ReadCommitted}[value]
		case "partition.assignment.strategy":
			group.Rebalance.GroupStrategies = nil
			for name := range strings.SplitSeq(value, ",") {
				group.Rebalance.GroupStrategies = append(group.Rebalance.GroupStrategies, strategies[name]())
			}
		default:
			if times[key] == nil {
				log.Fatalf("The sarama application cannot play %s", key)
			}
			*times[key] = must(time.ParseDuration(value + "ms"))
		}
	}
	return config
}

func runSarama(own settings, commands <-chan command) {
	if own.Logs != "" {
		sarama.Logger = log.New(os.Stderr, "[sarama] ", log.LstdFlags)
	}
	servers := strings.Split(own.Config["bootstrap.servers"], ",")
	group := must(sarama.NewConsumerGroup(servers, own.Config["group.id"], saramaConfig(own)))
	go func() {
		for err := range group.Errors() {
			own.logError("Consumer group error", err)
		}
	}()
	running, stop := context.WithCancel(context.Background())
	defer stop()
	h := &handler{settings: own}
	go h.obey(commands, group, stop)
	for running.Err() == nil {
		err := group.Consume(running, own.Topics, h)
		for fatal, name := range fatalToSarama {
			if errors.Is(err, fatal) {
				say("died", name)
				stop()
			}
		}
		if err != nil {
			own.logError("Error from consumer", err)
			sleep(running, time.Second)
		}
	}
	if err := group.Close(); err != nil {
		log.Print(err)
	}
}

// sleep says whether it lasted its whole length.
func sleep(ctx context.Context, length time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(length):
		return true
	}
}

type handler struct {
	settings
	session atomic.Value
}

func (h *handler) obey(commands <-chan command, group sarama.ConsumerGroup, stop func()) {
	for next := range commands {
		if next.Do == "stop" {
			stop()
			return
		}
		named := map[string][]int32{}
		for topic, numbers := range h.session.Load().(sarama.ConsumerGroupSession).Claims() {
			named[topic] = slices.DeleteFunc(slices.Clone(numbers), func(number int32) bool { return !next.names(topic, number) })
		}
		switch next.Do {
		case "pause":
			group.Pause(named)
		case "resume":
			group.Resume(named)
		default:
			log.Fatalf("The sarama application cannot play %s", next.Do)
		}
	}
}

func claimsOf(session sarama.ConsumerGroupSession) (labels []string) {
	for topic, numbers := range session.Claims() {
		for _, number := range numbers {
			labels = append(labels, fmt.Sprintf("%s-%d", topic, number))
		}
	}
	return labels
}

func (h *handler) Setup(session sarama.ConsumerGroupSession) error {
	h.session.Store(session)
	sayPartitions("assigned", claimsOf(session))
	say("generation", session.GenerationID())
	if h.Config["partition.assignment.strategy"] == "cooperative-sticky" {
		go watchClaims(session)
	}
	return nil
}

// watchClaims looks for what a cooperative rebalance changes, of which sarama tells the handler nothing.
func watchClaims(session sarama.ConsumerGroupSession) {
	known, generation := claimsOf(session), session.GenerationID()
	sayMissing := func(what string, these, from []string) {
		missing := slices.DeleteFunc(slices.Clone(these), func(label string) bool { return slices.Contains(from, label) })
		if len(missing) > 0 {
			sayPartitions(what, missing)
		}
	}
	for sleep(session.Context(), time.Millisecond) {
		latest := claimsOf(session)
		sayMissing("revoked", known, latest)
		sayMissing("assigned", latest, known)
		known = latest
		if session.GenerationID() != generation {
			generation = session.GenerationID()
			say("generation", generation)
		}
	}
}

func (h *handler) Cleanup(session sarama.ConsumerGroupSession) error {
	sayPartitions("revoked", claimsOf(session))
	if h.CommitOnRevoke {
		session.Commit()
	}
	return nil
}

func (h *handler) ConsumeClaim(session sarama.ConsumerGroupSession, claim sarama.ConsumerGroupClaim) error {
	watched := session.Context()
	if h.IgnoresSessionEnd {
		watched = context.Background()
	}
	// A select alone would go on for a while, since it picks at random among the cases that are ready.
	for watched.Err() == nil {
		select {
		case message, isOpen := <-claim.Messages():
			if !isOpen || !h.handle(watched, session, message) {
				return nil
			}
		case <-watched.Done():
		}
	}
	return nil
}

// handle is false if the session ended while the record waited for its next try.
func (h *handler) handle(watched context.Context, session sarama.ConsumerGroupSession, message *sarama.ConsumerMessage) bool {
	r := record{message.Topic, message.Partition, message.Offset}
	sayRecord("handed", r)
	if h.Commit == "before" {
		session.MarkMessage(message, "")
		session.Commit()
	}
	for failures := 1; !h.process(r); failures++ {
		wait := h.Retry.wait(failures)
		if failures >= h.Retry.Attempts {
			if h.OnError == "skip" {
				break
			}
			wait = time.Second
		}
		if !sleep(watched, wait) {
			return false
		}
	}
	session.MarkMessage(message, "")
	if h.Commit == "sync" || h.Commit == "sync-each" {
		session.Commit()
	}
	return true
}
