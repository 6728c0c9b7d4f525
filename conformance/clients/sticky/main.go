// Command sticky records what sarama's and librdkafka's sticky assignors make of random groups.
//
// Usage: sticky SEED CASES. It prints one JSON value a line.
package main

import (
	"encoding/json"
	"log"
	"math/rand/v2"
	"os"
	"runtime/debug"
	"strconv"

	"github.com/IBM/sarama"
	"github.com/confluentinc/confluent-kafka-go/v2/kafka"
)

const (
	// sarama walks Go maps, whose order changes from call to call.
	saramaRuns = 300
	// librdkafka is asked with the members as listed, reversed, and then shuffled.
	librdkafkaRuns = 4
	// A librdkafka consumer spends most of its short life waiting.
	casesAtOnce = 8
)

const (
	saramaEager       = "sarama-sticky"
	saramaCooperative = "sarama-cooperative-sticky"
	librdkafka        = "librdkafka-cooperative-sticky"
)

// What a copy of this program does when it is given an assignor's name, and a group on standard input.
var questions = map[string]func(group) any{
	saramaEager:       func(g group) any { return observeSarama(g, sarama.NewBalanceStrategySticky) },
	saramaCooperative: func(g group) any { return observeSarama(g, sarama.NewBalanceStrategyCooperativeSticky) },
	librdkafka:        func(g group) any { return askLibrdkafka(g) },
}

type record struct {
	group
	Outcomes map[string]*outcome `json:"outcomes"`
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	if len(os.Args) == 2 && questions[os.Args[1]] != nil {
		answerApart(questions[os.Args[1]])
		return
	}
	if len(os.Args) != 3 {
		log.Fatal("usage: sticky SEED CASES")
	}
	seed := must(strconv.ParseUint(os.Args[1], 10, 64))
	cases := must(strconv.Atoi(os.Args[2]))
	// Cases are worked on side by side, and printed in order.
	pending := make(chan chan record, cases)
	places := make(chan struct{}, casesAtOnce)
	go func() {
		defer close(pending)
		for index := range cases {
			done := make(chan record, 1)
			pending <- done
			places <- struct{}{}
			go func() {
				done <- recordCase(changes[index%len(changes)], rand.New(rand.NewPCG(seed, uint64(index))))
				<-places
			}()
		}
	}()
	out := json.NewEncoder(os.Stdout)
	must(0, out.Encode(versions()))
	for done := range pending {
		must(0, out.Encode(<-done))
	}
}

func recordCase(last change, random *rand.Rand) record {
	g := randomGroup(last, random)
	outcomes := map[string]*outcome{}
	for _, assignor := range []string{saramaEager, saramaCooperative} {
		outcomes[assignor] = &outcome{}
		if !apart(assignor, g, outcomes[assignor]) {
			outcomes[assignor].Failures = 1
		}
	}
	outcomes[librdkafka] = observe(g, librdkafkaRuns, func(run int) (answer plan) {
		apart(librdkafka, g.reordered(run, random), &answer)
		return answer
	})
	return record{g, outcomes}
}

func versions() map[string]string {
	_, version := kafka.LibraryVersion()
	found := map[string]string{"librdkafka_version": version}
	build, _ := debug.ReadBuildInfo()
	for _, module := range build.Deps {
		if module.Path == "github.com/IBM/sarama" {
			found["sarama_version"] = module.Version
		}
	}
	return found
}
