# shellcheck shell=bash
# What the scripts that use the rig share. Sourcing it makes the hosts, which go when the script ends.

rig=$(dirname "${BASH_SOURCE[0]}")/rig
"$rig" check >&2
scratch=$(mktemp -d)
mkdir "$scratch/rig"
coproc hosts { "$rig" up "$scratch/rig"; }
# shellcheck disable=SC2154  # set by coproc
trap 'kill "$hosts_PID"; wait "$hosts_PID" || true; rm -rf "$scratch"' EXIT
read -r _ <&"${hosts[0]}"

on() { "$rig" on "$scratch/rig" "$@"; }

# within SECONDS COMMAND... waits for the command to succeed.
within() {
  local deadline=$((SECONDS + $1))
  until "${@:2}"; do
    ((SECONDS < deadline)) || { echo "this did not come true: ${*:2}" >&2 && return 1; }
    sleep 0.2
  done
}
