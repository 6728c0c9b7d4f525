// Command application is one sarama or librdkafka consumer that the recorder drives. It takes its settings as an
// argument and commands on standard input, and prints what it sees.
package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"log"
	"math"
	"os"
	"slices"
	"strings"
	"time"
)

// duration reads a scenario's "500ms".
type duration time.Duration

func (d *duration) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(string(text))
	*d = duration(parsed)
	return err
}

type retry struct {
	Attempts   int
	Backoff    duration
	Multiplier float64
	Pause      bool
}

// wait is the pause after a record has failed this many times.
func (r retry) wait(failures int) time.Duration {
	return time.Duration(float64(r.Backoff) * math.Pow(r.Multiplier, float64(failures-1)))
}

type settings struct {
	Client            string
	Topics            []string
	Pattern           string
	Assign            map[string][]int32
	Commit            string
	CommitOnRevoke    bool     `json:"commit_on_revoke"`
	IgnoresSessionEnd bool     `json:"ignores_session_end"`
	ProcessTime       duration `json:"process_time"`
	OnError           string   `json:"on_error"`
	Retry             retry
	Failing           []string
	Config            map[string]string
	// Logs is the folder in which the recorder keeps standard error, if it does.
	Logs string
}

// command is an action of the timeline. A pause or a resume may leave out its topic and its partition.
type command struct {
	Do        string
	Topic     string
	Partition *int32
	To        int64
}

func (c command) names(topic string, partition int32) bool {
	return (c.Topic == "" || c.Topic == topic) && (c.Partition == nil || *c.Partition == partition)
}

type record struct {
	topic     string
	partition int32
	offset    int64
}

func (r record) String() string {
	return fmt.Sprintf("%s-%d %d", r.topic, r.partition, r.offset)
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func main() {
	own := settings{
		Commit:      "auto",
		OnError:     "retry",
		ProcessTime: duration(10 * time.Millisecond),
		Retry:       retry{Attempts: 1, Backoff: duration(time.Second), Multiplier: 1},
	}
	check(json.Unmarshal([]byte(os.Args[1]), &own))
	fmt.Println("ready")
	lines := bufio.NewScanner(os.Stdin)
	lines.Scan()
	commands := make(chan command, 16)
	go func() {
		for lines.Scan() {
			var next command
			check(json.Unmarshal(lines.Bytes(), &next))
			commands <- next
		}
	}()
	if own.Client == "sarama" {
		runSarama(own, commands)
	} else {
		runLibrdkafka(own, commands)
	}
}

// work takes that long, not counting a freeze. A plain sleep would end at the thaw, and race the client's own timers.
func work(left time.Duration) {
	for left > 0 {
		began := time.Now()
		time.Sleep(min(left, 10*time.Millisecond))
		if took := time.Since(began); took < time.Second {
			left -= took
		}
	}
}

// process does the work that a record stands for, and says whether it went well.
func (s settings) process(r record) bool {
	work(time.Duration(s.ProcessTime))
	if slices.Contains(s.Failing, r.String()) {
		say("failed", r)
		return false
	}
	sayRecord("done", r)
	return true
}

// logError prints what a usual application would.
func (s settings) logError(what string, err error) {
	if s.Logs != "" {
		log.Printf("%s: %v", what, err)
	}
}

func say(what string, detail any) {
	fmt.Println(time.Now().UnixMilli(), what, detail)
}

// sayRecord gives every record the first leader epoch, since sarama does not tell a record's own.
func sayRecord(what string, r record) {
	say(what, fmt.Sprint(r, " 0"))
}

func sayPartitions(what string, labels []string) {
	say(what, strings.Join(slices.Sorted(slices.Values(labels)), " "))
}
