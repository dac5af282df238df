# shellcheck shell=sh
# What we ask PBS. Where the nodes or the queues fail, the reply ends.
#
# Beside what session.sh needs, it is given SHORT_BUDGET and JOBS_BUDGET; in LIST_RECORDS and
# KEEP_WANTED the text of list_records.sh and keep_wanted.awk; KNOWN_RESERVED, the note that came
# with the reservations that we have; and ONLY_JOB, LOG_FROM, LOG_TO and LOG_REACH.

# PBS prints times in its client's zone, and without naming it.
set_up_pbs() {
  add_pbs_to_path
  export TZ=UTC KEEP_WANTED
}

# Leaves the vnodes in $NODES.
ask_nodes() {
  begin_nodes
  ask_and_keep pbs_nodes "$NODES_BUDGET" pbsnodes -av || close_reply
  NODES=$KEPT
  ask pbs_queues "$NODES_BUDGET" qstat -Qf -w || close_reply
  end_nodes

  reserved=none
  case $NODES in
    *' resv = '*) reserved=$(printf '%s\n' "$NODES" | grep '^ *resv = ' | cksum) ;;
  esac
  mark note pbs_reservations "$reserved"
}

# ask_records NAME SECONDS WHAT...
ask_records() {
  section=$1
  seconds=$2
  shift 2
  ask "$section" "$seconds" sh -c "$LIST_RECORDS" sh "$@"
}

ask_own_jobs() {
  ask_records pbs_jobs "$JOBS_BUDGET" own "$ME"
}

ask_server() {
  ask pbs_server "$SHORT_BUDGET" qstat -Bf -w
}

ask_reservations() {
  ask_records pbs_reservations "$SHORT_BUDGET" reservations
}

ask_reservations_if_changed() {
  [ "$reserved" = "$KNOWN_RESERVED" ] || ask_reservations
}

ask_ended_jobs() {
  if [ -n "$ONLY_JOB" ]; then
    ask_records pbs_ended "$BUDGET" one "$ONLY_JOB"
  else
    ask_records pbs_ended "$SHORT_BUDGET" ended "$ME"
  fi
}

ask_queue() {
  ask pbs_queue "$BUDGET" qstat -w -t
}

ask_all_jobs() {
  ask_records pbs_all_jobs "$BUDGET" all
}

ask_job_log() {
  ask_records pbs_job_log "$BUDGET" log "${LOG_FROM:-$(($(date +%s) - LOG_REACH))}" "$LOG_TO"
}

# For probe_nodes.sh: each host with GPUs that is likely to answer.
list_gpu_nodes() {
  printf '%s\n' "$NODES" | awk '
    /^[^ \t]/ { host = ""; is_up = 0; has_gpus = 0 }
    $1 == "state" { is_up = $3 !~ /down|unknown|unresolvable|Stale|sleep|provisioning/ }
    $1 == "resources_available.host" { host = $3 }
    $1 == "resources_available.ngpus" && $3 + 0 > 0 && is_up { has_gpus = 1 }
    has_gpus && host != "" {
      if (host ~ /^[A-Za-z0-9][A-Za-z0-9._-]*$/ && !listed[host]++) print host
      has_gpus = 0
    }
  '
}
