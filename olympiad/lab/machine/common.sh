# shellcheck shell=bash
# What the lab's scripts share. They run in its `run` folder, which is emptied at every start.
set -euo pipefail

control=10.40.0.1

# usage: daemon NAME COMMAND...
daemon() {
  local name=$1
  shift
  { "$@" >>"logs/$name.log" 2>&1 || echo "$name" >>failed; } &
}

# usage: await COMMAND...
await() {
  until "$@" >/dev/null 2>&1; do sleep 0.2; done
}

export control
