# shellcheck shell=bash
# Sourced by ./dev. Records what real clients and brokers log in each run, or in those whose names match a pattern.

# shellcheck source=tools/recorder.sh
source tools/recorder.sh

whole="$PWD/target/logs"
rm -rf "$whole"
mkdir -p "$whole"

need_recorder
need_go_recorders
need_logging

say "Playing the scenarios on real brokers, which takes about six minutes on an idle machine"
recorder logs "$whole" "${2:-.}" conformance/logs/scenarios/*.toml

say "Trimming the logs in $whole into conformance/logs"
shopt -s nullglob
for file in "$whole"/*/*; do
  kept="conformance/logs/${file#"$whole"/}"
  mkdir -p "${kept%/*}"
  awk -f conformance/logs/trim.awk "$file" >"$kept"
done
