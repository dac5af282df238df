# shellcheck shell=sh
# The clock, the nodes and the user's jobs. Where the nodes fail, the reply ends.
#
# It is given JOB_FORMAT for squeue's -O and OLD_JOB_FORMAT for its -o, JOBS_BUDGET, NODES_EXTRA,
# the seconds that the nodes have on top of the budget, and KNOWN_RESERVED, the note that came with
# the reservations that we have.

# Leaves the output in $NODES. It returns 1 if they fail, and 2 if other nodes are reserved than we
# knew.
tell_clock_and_nodes() {
  quietly_in_background tell_clock

  extend_budget "$NODES_EXTRA"
  ask_and_keep scontrol $((BUDGET + NODES_EXTRA)) scontrol -d -o show node || return 1
  NODES=$KEPT
  reserved=none
  case $NODES in
    *RESERVED* | *MAINT*)
      reserved=$(printf '%s\n' "$NODES" | awk '/ State=[^ ]*(RESERVED|MAINT)/ { print $1 }' | cksum)
      ;;
  esac
  mark note reservations "$reserved"
  [ "$reserved" = "$KNOWN_RESERVED" ] || return 2
}

# after_nodes STATUS
after_nodes() {
  nodes_status=$1
  [ "$nodes_status" != 1 ] || close_reply
  [ "$NODES_EXTRA" = 0 ] || start_budget
}

# Leaves them in $JOBS.
# shellcheck disable=SC2034 # job_probe.sh reads them.
ask_own_jobs() {
  if is_before_20_11; then
    set -- -o "$OLD_JOB_FORMAT"
  else
    set -- -O "$JOB_FORMAT"
  fi
  ask_and_keep myjobs "$JOBS_BUDGET" squeue -h -a --local -u "$ME" -t all "$@"
  JOBS=$KEPT
}

ask_nodes() {
  if is_published scontrol; then
    tell_clock
    nodes_status=0
    return
  fi
  tell_clock_and_nodes
  after_nodes $?
}

# This is faster than one after the other, but leaves no $NODES.
ask_nodes_beside_jobs() {
  if is_published scontrol || is_published myjobs; then
    ask_nodes
    unless_published myjobs ask_own_jobs
    return
  fi
  in_background tell_clock_and_nodes
  ask_own_jobs
  after_nodes "$BACKGROUND_STATUS"
}

ask_reservations() {
  ask reservations "$SHORT_BUDGET" scontrol -o show reservation
}

ask_reservations_if_changed() {
  [ "$nodes_status" = 0 ] || ask_reservations
}
