# shellcheck shell=bash
# Sourced by ./dev. Measures the page in Chromium, then the model natively and its assignors beside Kafka's own classes.

# shellcheck source=tools/recorder.sh
source tools/recorder.sh

FIRST_RELEASE=71f8427

# By its own build script, once.
build_first_release() {
  local tree="$CACHE/release-$FIRST_RELEASE"
  export RELEASE="$tree/site"
  [[ -d $RELEASE ]] && return
  say "Building the first release, to measure beside this one"
  mkdir -p "$tree"
  git archive "$FIRST_RELEASE" | tar -x -C "$tree"
  "$tree/dev" site
  mv "$tree/dist" "$RELEASE"
  rm -rf "$tree/target"
}

bench_page() {
  build_site
  build_first_release
  say "Measuring the page"
  node e2e/bench/main.js
}

bench_model() {
  cargo bench --quiet --package offsetlab-sim --bench native -- "$@"
}

bench_native() {
  need_rust
  say "Measuring the model"
  bench_model speed
  bench_model seeking
  bench_model comparing
  bench_model memory
}

bench_assignors() {
  local cases="$PWD/target/assignor-cases.jsonl" times="$PWD/target/assignor-times.txt"
  need_rust
  need_recorder
  say "Timing Kafka's assignors, then the model's"
  mkdir -p target
  bench_model cases >"$cases"
  recorder time-assignors "$cases" >"$times"
  OFFSETLAB_KAFKA_TIMES="$times" bench_model assignors
}

case "${2:-all}" in
  page) bench_page ;;
  native) bench_native ;;
  assignors) bench_assignors ;;
  all)
    bench_page
    bench_native
    bench_assignors
    ;;
  *) die "./dev bench takes page, native or assignors, not $2." ;;
esac
