#!/usr/bin/env bash
# Braid as an engine like any other, for `braid lr rate --answers tcp:0 --engine examples/braid-engine.sh`.
# Braid writes each type of answer to a file of its own, so each file is followed into a connection of its own.
set -euo pipefail
PATH=$(dirname "$(realpath "$0")")/../build/bin:$PATH
run=$LR_SCRATCH/run
mkdir "$run"

for answers in tolls accidents balances expenditures travel-times; do
  tail --quiet --follow=name --retry --lines=+1 --sleep-interval=0.01 --pid=$$ "$run/$answers.csv" \
    >"/dev/tcp/127.0.0.1/$LR_ANSWER_PORT" 2>/dev/null &
done
exec "${BRAID:-braid}" run linear-road input=- data="$LR_SCRATCH/data" \
  ${LR_HISTORY:+"history=$LR_HISTORY"} ${LR_SEGMENT_HISTORY:+"segment_history=$LR_SEGMENT_HISTORY"} "$@" --out "$run"
