# shellcheck shell=bash
# Sourced by tools/bench.sh. Measures the model natively, and its assignors beside Kafka's own classes.

# shellcheck source=tools/recorder.sh
source tools/recorder.sh

bench_native() {
  local cases="$PWD/target/assignor-cases.jsonl" times="$PWD/target/assignor-times.txt"
  bench() { cargo bench --quiet --package offsetlab-sim --bench native -- "$@"; }
  need_rust
  need_recorder
  say "Measuring the model"
  bench speed
  bench seeking
  bench memory
  say "Timing Kafka's assignors, then the model's"
  bench cases >"$cases"
  recorder time-assignors "$cases" >"$times"
  OFFSETLAB_KAFKA_TIMES="$times" bench assignors
}

bench_native
