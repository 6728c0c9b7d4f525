# shellcheck shell=bash
# Sourced by the scripts that run Kafka's own classes and the real clients.

need_recorder() {
  need javac openjdk=17 default-jdk-headless
  need mvn maven maven
  say "Building the recorder, with every Java warning an error"
  mvn --quiet --batch-mode --file conformance/pom.xml compile dependency:copy-dependencies
}

need_go_recorders() {
  need go go golang
  need cc c-compiler gcc
  say "Linting and building the Go recorders"
  local unformatted
  unformatted=$(gofmt -l conformance/clients)
  [[ -z $unformatted ]] || die "Run gofmt on $unformatted"
  go -C conformance/clients vet ./...
  export GO_APPLICATION="$PWD/conformance/target/application"
  go -C conformance/clients build -o "$GO_APPLICATION" ./application
}

recorder() {
  java -cp "$PWD/conformance/target/classes:$PWD/conformance/target/dependency/*" offsetlab.conformance.Main "$@"
}

# The class paths on which each version of Kafka logs. The recorder's own has a logger that writes nothing.
need_logging() {
  local built="$PWD/conformance/target" jar
  mvn --quiet --batch-mode --file conformance/logs/pom.xml dependency:copy-dependencies -DoutputDirectory="$built/logging"
  export LOGGING_KAFKA_3_9="$built/classes:$built/logging/*" LOGGING_KAFKA_4_4="$built/classes"
  for jar in "$built"/dependency/*.jar "$built"/logging/logback-*.jar; do
    [[ $jar == */slf4j-nop-* ]] || LOGGING_KAFKA_4_4+=":$jar"
  done
}
