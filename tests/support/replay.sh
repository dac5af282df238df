#!/bin/sh
# Stands in for the commands of PBS and LSF, under any of their names, by replaying the capture in the
# folder `site` beside its own. It notes each call in site/calls. The file site/mood may say "dead",
# "hanging" or "babbling", and site/moody which command is so, if not all.
name=${0##*/}
site=${0%/*}/../site
case "$name $*" in
  # The capture's times hold on its own clock.
  'date +%s %z') exec cat "$site/now" ;;
  date*) exec /bin/date "$@" ;;
esac
echo "$name $*" >>"$site/calls"

mood=$(cat "$site/mood" 2>/dev/null)
case "$name $*" in
  'qstat --version') exec cat "$site/pbs_version" ;;
  'lsid -V') exec head -n 1 "$site/lsf_version" >&2 ;;
  "$(cat "$site/moody" 2>/dev/null)"*) ;;
  *) mood= ;;
esac
case $mood:$name in
  dead:q* | dead:pbs*)
    printf 'Connection refused\n%s: cannot connect to server pbs (errno=111)\n' "$name" >&2
    exit 255
    ;;
  dead:*)
    echo 'Failed in an LSF library call: LIM is down; try later' >&2
    exit 255
    ;;
  hanging:q* | hanging:pbs*) exec sleep 600 ;;
  hanging:*) while echo 'Cannot connect to LSF. Please wait ...' >&2; do sleep 1; done ;;
  babbling:*) exec echo 'Usage: see the manual' ;;
esac

pbs_records() {
  cat "$site/pbs_jobs" "$site/pbs_ended" "$site/others" 2>/dev/null
}

# Prints each record's id, state and owner.
pbs_index() {
  pbs_records | awk '
    /^Job Id: / { id = $3; told = 0 }
    $1 == "Job_Owner" { sub(/@.*/, "", $3); owner = $3 }
    $1 == "job_state" && !told++ { print id, $3, owner }
  '
}

qselect() {
  user='' states='' tasks=0 ended=0
  while [ $# -gt 0 ]; do
    case $1 in
      -u) user=$2 && shift ;;
      -s) states=$2 && shift ;;
      -T) tasks=1 ;;
      -H) ended=1 ;;
    esac
    shift
  done
  pbs_index | awk -v user="$user" -v states="$states" -v tasks=$tasks -v ended=$ended '
    (user == "" || $3 == user) && (states == "" || index(states, $2)) && ended == ($2 == "F") &&
      (tasks ? $1 !~ /\[\]/ : $1 !~ /\[[0-9]/) { print $1 }
  '
}

# A record ends where the next that the index has begins, so a forged heading stays inside it.
qstat_full() {
  with_ended=0 with_tasks=0 ids=
  for word; do
    case $word in
      -x) with_ended=1 ;;
      -t) with_tasks=1 ;;
      -*) ;;
      *) ids="$ids ${word%%.*}" ;;
    esac
  done
  { pbs_index && echo -- && pbs_records; } | awk -v ids="$ids " -v ended=$with_ended -v tasks=$with_tasks '
    !has_index { if ($0 == "--") has_index = 1; else state[$1] = $2; next }
    /^Job Id: / && ($3 in state) {
      id = array = $3
      sub(/[.].*/, "", id)
      sub(/\[.*/, "[]", array)
      is_named = index(ids, " " id " ") || (tasks && index(ids, " " array " "))
      shown = (is_named || (ids == " " && id !~ /\[[0-9]/)) && (ended || state[$3] != "F")
      if (is_named) found = 1
    }
    shown { print }
    END { if (ids != " " && !found) exit 153 }
  '
}

case "$name $*" in
  'pbsnodes -av') cat "$site/pbs_nodes" ;;
  'qstat -Qf -w') cat "$site/pbs_queues" ;;
  'qstat -Bf -w') cat "$site/pbs_server" ;;
  'qstat -w -t') cat "$site/pbs_queue" ;;
  'qstat -f -w'* | 'qstat -x -f -w'*) qstat_full "$@" ;;
  'pbs_rstat -f') cat "$site/pbs_reservations" ;;
  qselect*) qselect "$@" ;;
  'lsid ') cat "$site/lsf_version" ;;
  'bhosts -w -X') cat "$site/lsf_hosts" ;;
  'bhosts -gpu -w') cat "$site/lsf_gpus" ;;
  'bqueues -l') cat "$site/lsf_queues" ;;
  'bqueues -u '*) cat "$site/lsf_my_queues" ;;
  'bmgroup -w -r') cat "$site/lsf_groups" ;;
  'bjobs -u all -noheader '*) cat "$site/lsf_queue" ;;
  'bjobs -a -json '*) cat "$site/lsf_jobs" ;;
  'bjobs -a -u all -json '*) cat "$site/lsf_all_jobs" ;;
  'lsload -gpuload -w') cat "$site/lsf_gpuload" ;;
  qdel* | bkill*) ;;
  *)
    echo "$name: this call is not replayed: $*" >&2
    exit 2
    ;;
esac
