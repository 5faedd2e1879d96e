# shellcheck shell=bash

# await WHAT COMMAND...: repeats a command until it succeeds.
await() {
  local what=$1 deadline=$((SECONDS + 120)) said
  shift
  until said=$("$@" 2>&1); do
    if ((SECONDS > deadline)); then
      echo "Gave up waiting for $what. Last: $(tail -n 20 <<<"$said")" >&2
      return 1
    fi
    sleep 1
  done
}

# start PROGRAM ARGUMENT...: runs it in the background, with a log.
start() {
  "$@" >"$LOGS/$HOSTNAME-$1.log" 2>&1 </dev/null &
}
