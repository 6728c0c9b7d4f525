// Command settings records the names, defaults and rules of sarama's and librdkafka's settings.
package main

import (
	"encoding/json"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

type definition struct {
	Client  string `json:"client"`
	Name    string `json:"name"`
	Default string `json:"default"`
}

type config map[string]string

// A trial is one attempt to start a consumer or a producer.
type trial struct {
	Client   string `json:"client"`
	Scope    string `json:"scope"`
	Config   config `json:"config"`
	Accepted bool   `json:"accepted"`
}

// A placement has a partition for each of `keys`, and for records without a key if they all go to one.
type placement struct {
	Client      string           `json:"client"`
	Partitioner string           `json:"partitioner"`
	Partitions  int32            `json:"partitions"`
	Placed      map[string]int32 `json:"placed"`
	Keyless     *int32           `json:"keyless"`
}

const partitions = 13

var keys = []string{"a", "user_123", "order-77", "ключ", "key-4", "0123456789"}

var out = json.NewEncoder(os.Stdout)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func emit(value any) { must(0, out.Encode(value)) }

// pairs reads "a=1 b=2".
func pairs(text string) config {
	read := config{}
	for pair := range strings.FieldsSeq(text) {
		name, value, _ := strings.Cut(pair, "=")
		read[name] = value
	}
	return read
}

// place asks `partitionOf` about each key, and many times about none.
func place(client, partitioner string, partitionOf func(key []byte) int32) {
	placed := placement{client, partitioner, partitions, map[string]int32{}, nil}
	for _, key := range keys {
		placed.Placed[key] = partitionOf([]byte(key))
	}
	var keyless []int32
	for range 20 {
		keyless = append(keyless, partitionOf(nil))
	}
	if slices.Min(keyless) == slices.Max(keyless) {
		placed.Keyless = &keyless[0]
	}
	emit(placed)
}

func define(folder, client string, definitions []definition) {
	var names []string
	for _, defined := range definitions {
		emit(defined)
		names = append(names, defined.Name+"\n")
	}
	slices.Sort(names)
	must(0, os.WriteFile(filepath.Join(folder, client+".txt"), []byte(strings.Join(slices.Compact(names), "")), 0o644))
}

// Prints one JSON value a line, and writes each client's list of names into the folder that is its argument.
func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: settings FOLDER")
	}
	recordSarama(os.Args[1])
	recordLibrdkafka(os.Args[1])
}
