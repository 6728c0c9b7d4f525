# shellcheck shell=bash
# Sourced by the scripts that run Kafka's own classes.

need_recorder() {
  need javac openjdk=17 default-jdk-headless
  need mvn maven maven
  say "Building the recorder, with every Java warning an error"
  mvn --quiet --batch-mode --file conformance/pom.xml compile dependency:copy-dependencies
}

recorder() {
  java -cp "$PWD/conformance/target/classes:$PWD/conformance/target/dependency/*" offsetlab.conformance.Main "$@"
}
