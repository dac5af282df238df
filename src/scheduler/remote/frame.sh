# shellcheck shell=sh
# Runs commands under one deadline, and frames what they print. Every scheduler's script uses this.
#
# It is given MARKER, which no login profile and no job's name can guess, and BUDGET, the seconds
# for all commands together. Each line of ours on standard output is the marker and one of these:
#
#   hello                  The script has begun.
#   begin NAME             A command's output follows.
#   end STATUS TIME        That command is over. TIME is in hundredths of a second.
#   note NAME TEXT         The next query is to hand TEXT back.
#   done                   The reply is whole.
#
# What a command writes on standard error follows the line "said NAME". That goes to standard error
# too, except from the background, whose complaints follow its answers.

mark() {
  printf '\n%s %s\n' "$MARKER" "$*"
}

# Sets $ticks to a clock in hundredths of a second.
read_ticks() {
  if [ -r /proc/uptime ]; then
    read -r ticks _ </proc/uptime
    ticks=${ticks%.*}${ticks#*.}
  else
    ticks=$(date +%s)00
  fi
}

start_budget() {
  read_ticks
  deadline=$((ticks + BUDGET * 100))
}

# extend_budget SECONDS
extend_budget() {
  deadline=$((deadline + $1 * 100))
}

open_reply() {
  export LC_ALL=C
  TIMEOUT=
  if command -v timeout >/dev/null; then
    TIMEOUT='timeout -k 1'
  fi
  background=
  profile=
  start_budget
  mark hello
}

close_reply() {
  mark 'done'
  exit 0
}

# within SECONDS COMMAND...
within() {
  [ -n "$TIMEOUT" ] || shift
  $TIMEOUT "$@"
}

# start_timer SECONDS: sets $LEFT to those, or to what is left of the budget if that is less.
start_timer() {
  read_ticks
  began=$ticks
  LEFT=$(((deadline - ticks + 50) / 100))
  [ "$LEFT" -le "$1" ] || LEFT=$1
}

# begin_answer NAME SECONDS
begin_answer() {
  start_timer "$2"
  mark said "$1" >&2
  mark begin "$1"
}

# end_answer STATUS
end_answer() {
  read_ticks
  mark end "$1" $((ticks - began))
  return "$1"
}

# ask NAME SECONDS COMMAND...
ask() {
  begin_answer "$1" "$2"
  shift 2
  if [ "$LEFT" -gt 0 ]; then
    within "$LEFT" "$@"
    end_answer $?
  else
    end_answer 124
  fi
}

tell_clock() {
  mark begin now
  date '+%s %z'
  mark end 0 0
}

# Many sites put the scheduler on the PATH only in a login profile. Every login shell, whatever its
# syntax, runs `env` from its standard input. It is started at most once.
read_login_profile() {
  [ -n "$profile" ] || profile=$(echo 'echo; env' | within 6 "${SHELL:-/bin/sh}" -l 2>/dev/null; echo .)
}

# login_value NAME
login_value() {
  printf '%s\n' "$profile" | sed -n "s/^$1=//p" | tail -n 1
}

# Like `ask`, but it also leaves the output in $KEPT. It prints nothing until the background is
# done, and leaves the status of that in $BACKGROUND_STATUS.
# shellcheck disable=SC2034,SC2086 # The caller reads the variables, and $TIMEOUT is several words.
ask_and_keep() {
  name=$1
  start_timer "$2"
  mark said "$name" >&2
  shift 2
  KEPT=
  status=124
  if [ "$LEFT" -gt 0 ]; then
    KEPT=$(exec ${TIMEOUT:+$TIMEOUT $LEFT} "$@")
    status=$?
  fi
  read_ticks

  if [ -n "$background" ]; then
    wait "$background"
    BACKGROUND_STATUS=$?
    background=
  fi
  mark begin "$name"
  printf '%s\n' "$KEPT"
  mark end "$status" $((ticks - began))
  return "$status"
}

# in_background FUNCTION: it has standard output to itself until the next `ask_and_keep` has waited.
in_background() {
  {
    said=$("$@" 2>&1 >&3)
    status=$?
    printf '\n%s\n' "$said"
    exit "$status"
  } 3>&1 &
  background=$!
}

# The same for a function that never complains, which spares a process.
quietly_in_background() {
  "$@" &
  background=$!
}
