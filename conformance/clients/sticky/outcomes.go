package main

import (
	"log"
	"slices"
)

// plan maps each member's id to its topics and their partitions.
type plan = map[string]map[string][]int32

// outcome is what one assignor made of one group over many runs.
type outcome struct {
	// How many different answers it gave.
	Answers int `json:"answers"`
	// The first. Each partition, by topic and number, has its owner's place among the members, or "-" for nobody.
	// It is left out if that run gave none.
	First string `json:"first,omitempty"`
	// The runs that crashed or did not finish. sarama's runs share a process, so its first failure loses them all.
	Failures int `json:"failures,omitempty"`
	// Each of these is the least and the most seen, and is left out if there was only one answer.
	Loads []span `json:"loads,omitempty"`
	Gap   span   `json:"gap,omitempty"`
	Moved span   `json:"moved,omitempty"`
}

type span []int

func (s span) including(value int) span {
	if s == nil {
		return span{value, value}
	}
	return span{min(s[0], value), max(s[1], value)}
}

func observe(g group, runs int, ask func(run int) plan) *outcome {
	seen, all := map[string]bool{}, g.partitions()
	found := outcome{Loads: make([]span, len(g.Members))}
	for run := range runs {
		answer := ask(run)
		if answer == nil {
			found.Failures++
			continue
		}
		owners, loads, moved := make([]byte, len(all)), make([]int, len(g.Members)), 0
		for index, p := range all {
			owners[index] = '-'
			isClaimed, isKept := false, false
			for place, m := range g.Members {
				isClaimed = isClaimed || m.claims(p)
				if slices.Contains(answer[m.ID][p.topic], p.number) {
					if owners[index] != '-' {
						log.Fatalf("%v has two owners in %v", p, answer)
					}
					owners[index], isKept = byte('0'+place), m.claims(p)
					loads[place]++
				}
			}
			if isClaimed && !isKept {
				moved++
			}
		}
		if run == 0 {
			found.First = string(owners)
		}
		seen[string(owners)] = true
		for place, load := range loads {
			found.Loads[place] = found.Loads[place].including(load)
		}
		found.Gap = found.Gap.including(slices.Max(loads) - slices.Min(loads))
		found.Moved = found.Moved.including(moved)
	}
	if found.Answers = len(seen); found.Answers <= 1 {
		found.Loads, found.Gap, found.Moved = nil, nil, nil
	}
	return &found
}
