package main

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
)

// change is what has happened to a group since it was last assigned.
type change string

const (
	fresh        change = "fresh"
	joined       change = "joined"
	left         change = "left"
	replaced     change = "replaced"
	grown        change = "added-partitions"
	resubscribed change = "resubscribed"
	stale        change = "stale-claims"
	contested    change = "contested-claims"
)

var changes = []change{fresh, joined, left, replaced, grown, resubscribed, stale, contested}

const lastGeneration = 5

type member struct {
	ID         string             `json:"id"`
	Topics     []string           `json:"topics"`
	Owned      map[string][]int32 `json:"owned,omitempty"`
	Generation int32              `json:"generation"`
}

// group is in the form that `offsetlab assign` reads. Members are listed oldest generation first.
type group struct {
	Change  change           `json:"change"`
	Topics  map[string]int32 `json:"topics"`
	Members []*member        `json:"members"`
}

type partition struct {
	topic  string
	number int32
}

func (m *member) reads(topic string) bool { return slices.Contains(m.Topics, topic) }

func (m *member) claims(p partition) bool { return slices.Contains(m.Owned[p.topic], p.number) }

func (m *member) claim(p partition) {
	m.Owned[p.topic] = append(m.Owned[p.topic], p.number)
	slices.Sort(m.Owned[p.topic])
}

func (g group) topicNames() []string { return slices.Sorted(maps.Keys(g.Topics)) }

func (g group) partitions() (all []partition) {
	for _, topic := range g.topicNames() {
		for number := range g.Topics[topic] {
			all = append(all, partition{topic, number})
		}
	}
	return all
}

func (g group) reordered(run int, random *rand.Rand) group {
	g.Members = slices.Clone(g.Members)
	if run == 1 {
		slices.Reverse(g.Members)
	} else if run > 1 {
		shuffle(g.Members, random)
	}
	return g
}

func shuffle[T any](items []T, random *rand.Rand) {
	random.Shuffle(len(items), func(a, b int) { items[a], items[b] = items[b], items[a] })
}

func randomGroup(last change, random *rand.Rand) group {
	g := group{Change: last, Topics: map[string]int32{}}
	isMixed := last == resubscribed || random.IntN(5) < 2
	topics := 1 + random.IntN(3)
	if isMixed {
		topics = 2 + random.IntN(3)
	}
	for _, name := range []string{"a", "b", "c", "d"}[:topics] {
		g.Topics[name] = 1 + random.Int32N(int32(4+10/topics))
	}
	subscription := func() (topics []string) {
		for len(topics) == 0 {
			topics = slices.DeleteFunc(g.topicNames(), func(string) bool { return isMixed && random.IntN(5) < 2 })
		}
		return topics
	}
	// Ids are in no order of age, and one of them sorts differently as text and as a number.
	numbers := random.Perm(10)
	add := func(count int, generation int32) {
		for range count {
			id := fmt.Sprint("c", 1+numbers[0])
			numbers = numbers[1:]
			g.Members = append(g.Members, &member{id, subscription(), map[string][]int32{}, generation})
		}
	}

	if last == fresh {
		add(1+random.IntN(6), -1)
	} else {
		add(1+random.IntN(4), lastGeneration)
	}
	staying := len(g.Members)
	if last == left || last == replaced {
		add(1+random.IntN(2), lastGeneration)
	}
	if last != fresh {
		g.shareOut(random)
	}
	g.Members = g.Members[:staying]

	switch last {
	case joined, replaced:
		add(1+random.IntN(3), -1)
	case grown:
		g.Topics[g.topicNames()[random.IntN(topics)]] += 1 + random.Int32N(5)
	case resubscribed:
		g.Members[0].Topics = subscription()
	case stale, contested:
		generation := int32(lastGeneration)
		if last == stale {
			generation -= 1 + random.Int32N(2)
		}
		add(1, generation)
		for _, p := range g.partitions() {
			if late := g.Members[staying]; late.reads(p.topic) && random.IntN(3) == 0 {
				late.claim(p)
			}
		}
	}
	g.forgetUnreadTopics()
	slices.SortStableFunc(g.Members, func(a, b *member) int { return cmp.Compare(a.Generation, b.Generation) })
	return g
}

// shareOut makes up an earlier assignment, about as even as the subscriptions allow.
func (g group) shareOut(random *rand.Rand) {
	all, loads := g.partitions(), map[*member]int{}
	shuffle(all, random)
	for _, p := range all {
		readers := slices.DeleteFunc(slices.Clone(g.Members), func(m *member) bool { return !m.reads(p.topic) })
		if len(readers) > 0 {
			owner := slices.MinFunc(readers, func(a, b *member) int { return loads[a] - loads[b] })
			owner.claim(p)
			loads[owner]++
		}
	}
}

// A leader looks up only the topics that some member reads.
func (g group) forgetUnreadTopics() {
	for _, topic := range g.topicNames() {
		if !slices.ContainsFunc(g.Members, func(m *member) bool { return m.reads(topic) }) {
			delete(g.Topics, topic)
			for _, m := range g.Members {
				delete(m.Owned, topic)
			}
		}
	}
}
