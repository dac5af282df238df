# shellcheck shell=sh
# The clock, the nodes and the user's jobs. Where either of the last two fails, the reply ends.
#
# It is given JOB_FORMAT for squeue's -O, OLD_JOB_FORMAT for its -o, and KNOWN_RESERVED, the note
# that came with the reservations that we have.

tell_clock() {
  mark begin now
  date '+%s %z'
  mark end 0 0
}

# with_own_jobs WORD...: runs the words, followed by the command that lists the user's jobs.
with_own_jobs() {
  if is_before_20_11; then
    "$@" squeue -h -a --local -u "$ME" -t all -o "$OLD_JOB_FORMAT"
  else
    "$@" squeue -h -a --local -u "$ME" -t all -O "$JOB_FORMAT"
  fi
}

# Leaves the output in $NODES, and a checksum of the reserved nodes' names in $reserved.
ask_nodes() {
  ask_and_keep scontrol "$BUDGET" scontrol -d -o show node || close_reply
  NODES=$KEPT
  reserved=none
  case $NODES in
    *RESERVED* | *MAINT*)
      reserved=$(printf '%s\n' "$NODES" | awk '/ State=[^ ]*(RESERVED|MAINT)/ { print $1 }' | cksum)
      ;;
  esac
  mark note reservations "$reserved"
}

tell_clock_and_jobs() {
  tell_clock
  with_own_jobs ask_beside myjobs
}

ask_nodes_beside_jobs() {
  in_background tell_clock_and_jobs
  ask_nodes
  [ -z "$BACKGROUND_FAILED" ] || close_reply
}

# This is slower, but leaves the jobs in $JOBS.
# shellcheck disable=SC2034 # job_probe.sh reads them.
ask_nodes_then_jobs() {
  tell_clock
  ask_nodes
  with_own_jobs ask_and_keep myjobs "$BUDGET" || close_reply
  JOBS=$KEPT
}

ask_reservations() {
  ask reservations "$SHORT_BUDGET" scontrol -o show reservation
}

ask_reservations_if_changed() {
  [ "$reserved" = "$KNOWN_RESERVED" ] || ask_reservations
}
