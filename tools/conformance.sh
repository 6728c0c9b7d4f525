# shellcheck shell=bash
# Sourced by ./dev. Records real Kafka afresh and compares the model with that.
# With --keep, the new recordings then replace the committed ones.

# shellcheck source=tools/recorder.sh
source tools/recorder.sh

fresh="$PWD/target/recordings"
rm -rf "$fresh"
mkdir -p "$fresh/behaviour" "$fresh/kafka-keys"

need_rust
need_recorder
need_go_recorders

say "Recording keys, settings and 10,000 new assignor cases"
recorder keys "$fresh/keys.jsonl" 1 200
recorder definitions "$fresh/definitions.tsv" "$fresh/kafka-keys"
recorder assignors "$fresh/assignors.jsonl" "$(date +%s)" 10000

say "Recording sarama and librdkafka"
go -C conformance/clients run . <"$fresh/keys.jsonl" >"$fresh/clients.jsonl"
go -C conformance/clients run ./sticky 1 600 >"$fresh/sticky.jsonl"
go -C conformance/clients run ./settings "$fresh/kafka-keys" >"$fresh/settings.jsonl"

say "Playing the scenarios on real brokers, which takes about half an hour on an idle machine"
recorder behaviour "$fresh/behaviour" . conformance/scenarios/*.toml

say "Comparing the model with the recordings in $fresh"
OFFSETLAB_RECORDINGS="$fresh" cargo test --quiet --package offsetlab-sim --test conformance

if [[ ${2:-} == --keep ]]; then
  say "Replacing the committed recordings"
  cp -r "$fresh"/{behaviour,clients.jsonl,definitions.tsv,keys.jsonl,settings.jsonl} conformance/recordings/
  cp "$fresh"/kafka-keys/* crates/sim/kafka-keys/
  recorder assignors conformance/recordings/assignors.jsonl 1 420
  head -n 241 "$fresh/sticky.jsonl" >conformance/recordings/sticky.jsonl
fi
