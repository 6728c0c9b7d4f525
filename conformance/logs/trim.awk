# Leaves out of one log the loggers and facilities that are bulky and say nothing of membership.

# librdkafka's debug lines. Its warnings and errors all stay.
/^%7\|/ {
  split($0, field, "|")
  if (field[3] ~ /^(INIT|CLOSE|JOIN|JOINGROUP|REJOIN|SYNCGROUP|REBALANCE|GRPASSIGNMENT|LOST|LEAVE|COORD|HEARTBEAT)$/) print
  next
}

# Java's, in Kafka's pattern: each partition's offsets, metrics, and every try at bootstrapping again.
/ INFO .*\(org\.apache\.kafka\..*(ConsumerUtils|SubscriptionState|Metrics|MetricsCollector|\.Metadata)\)$/ { next }

# A restarted consumer lists the same settings again. The line that ends the list names the logger, if any does.
/ConsumerConfig values:/ { repeats = listed++ }
repeats { repeats = !/^ \(org\.apache|^$/; next }

{ print }
