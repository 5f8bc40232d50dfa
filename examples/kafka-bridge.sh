#!/usr/bin/env bash
# Stands in for an engine that reads one Kafka topic and writes another, a line in each message. Both must be new.
#   braid lr drive input.csv --engine 'examples/kafka-bridge.sh localhost:9092 rows answers' --out driven
set -euo pipefail
brokers=$1 rows=$2 answers=$3

kcat -b "$brokers" -C -t "$answers" -o beginning -q -u -X fetch.wait.max.ms=10 &
# One partition, because Kafka keeps order only within a partition.
kcat -b "$brokers" -P -t "$rows" -p 0 -X enable.idempotence=true
