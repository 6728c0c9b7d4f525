package main

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"time"
)

const (
	patience    = 10 * time.Second
	stuckStatus = 3
)

// apart puts a question to a copy of this program, because a few groups crash librdkafka's assignor and neither
// library bounds its sweeps. It reports whether an answer came.
func apart(assignor string, g group, answer any) bool {
	child := exec.Command(must(os.Executable()), assignor)
	child.Stdin = bytes.NewReader(must(json.Marshal(g)))
	child.Stderr = os.Stderr
	printed, err := child.Output()
	if ended := child.ProcessState; ended != nil && (!ended.Exited() || ended.ExitCode() == stuckStatus) {
		return false
	}
	must(0, json.Unmarshal(must(printed, err), answer))
	return true
}

// answerApart is the copy's side.
func answerApart(ask func(group) any) {
	time.AfterFunc(patience, func() { os.Exit(stuckStatus) })
	var g group
	must(0, json.NewDecoder(os.Stdin).Decode(&g))
	must(0, json.NewEncoder(os.Stdout).Encode(ask(g)))
}
