# shellcheck shell=sh
# Prints jobs or reservations in full, through keep_wanted.awk, whose text is in $KEEP_WANTED. So no
# job's environment or arguments leave the login node. commands.sh runs this, as one of:
#
#   own USER       The user's jobs, with those that ended in the last five minutes.
#   ended USER     Those that ended in the last day.
#   one NUMBER     That job or array, however old it is.
#   all            Everyone's jobs.
#   log FROM TO    Everyone's that ended then, in seconds since 1970. An empty TO is now.
#   reservations
#
# Brackets in an id are no pattern, so file names are not expanded.
# shellcheck disable=SC2086 # A list of ids is several words.
set -f

of_any_job='Job_Name|Job_Owner|Account_Name|egroup|job_state|substate|queue|comment|depend|Hold_Types'
of_any_job="$of_any_job|Execution_Time|ctime|stime|mtime|obittime|history_timestamp|run_count"
of_any_job="$of_any_job|exec_host|exec_vnode|Exit_status|max_run_subjobs|array_indices_.*|estimated[.].*"
of_any_job="$of_any_job|Resource_List[.](ngpus|ncpus|mem|nodect|walltime|select)|resources_used[.](walltime|mem)"
of_own_job="$of_any_job|Output_Path|Error_Path|Join_Path|Keep_Files|jobdir|interactive"
of_reservation='Reserve_Owner|Authorized_Users|reserve_(state|start|end)|queue|resv_nodes|Resource_List[.]place'

# filter IDS COMMAND...: prints what is $wanted of those ids' records, and exits if the command fails.
filter() {
  ids=$1
  shift
  exec 3>&1
  status=$(
    {
      {
        printf '%s\n' $ids --
        "$@"
        echo $? >&4
      } | awk -v wanted="^($wanted)\$" "$KEEP_WANTED" >&3
    } 4>&1
  ) || exit
  [ "$status" = 0 ] || exit "${status:-1}"
}

# qstat_each FLAG...: for $ids. A job may have ended (35) or been forgotten (153) since it was listed.
qstat_each() {
  # shellcheck disable=SC2016 # It is for the other shell.
  printf '%s\n' $ids | xargs sh -c 'qstat "$@"; case $? in 0 | 35 | 153) ;; *) exit 1 ;; esac' sh "$@"
}

# describe IDS FLAG...
describe() {
  [ -n "$1" ] || return 0
  if printf '%s\n' $1 | grep -qv '^[0-9]'; then
    echo 'qselect printed what is no list of jobs' >&2
    exit 1
  fi
  listed=$1
  shift
  filter "$listed" qstat_each "$@"
}

# select_tasks STATES FLAG...: sets $tasks. An array's own record stands for its waiting tasks, so
# only the others are listed one by one, and only where $jobs has an array.
select_tasks() {
  tasks=
  case $jobs in
    *'[]'*) tasks=$(qselect -T -s "$@") || exit ;;
  esac
  tasks=$(printf '%s\n' $tasks | grep '\[[0-9]')
}

stamp_at() {
  date -d "@$1" +%Y%m%d%H%M
}

stamp_ago() {
  stamp_at $(($(date +%s) - $1))
}

case $1 in
  own)
    wanted=$of_own_job
    jobs=$(qselect -u "$2") || exit
    select_tasks ERSU -u "$2"
    describe "$jobs${tasks:+ $tasks}" -f -w
    # This fails where the server keeps no history.
    describe "$(qselect -H -u "$2" "-tm.gt.$(stamp_ago 300)" 2>/dev/null)" -x -f -w -t
    ;;
  ended)
    wanted=$of_own_job
    ended=$(qselect -H -u "$2" "-tm.gt.$(stamp_ago 86400)") || exit
    describe "$ended" -x -f -w -t
    jobs=$(qselect -u "$2") || exit
    select_tasks X -u "$2"
    describe "$tasks" -x -f -w
    ;;
  one)
    wanted=$of_own_job
    describe "$2 ${2}[]" -x -f -w -t
    ;;
  all)
    wanted=$of_any_job
    jobs=$(qselect) || exit
    [ -z "$jobs" ] || filter "$jobs" qstat -f -w
    select_tasks ERSU
    describe "$tasks" -f -w
    ;;
  log)
    wanted=$of_any_job
    ended=$(qselect -H "-tm.ge.$(stamp_at "$2")" ${3:+"-tm.le.$(stamp_at $(($3 + 60)))"}) || exit
    describe "$ended" -x -f -w -t
    ;;
  reservations)
    wanted=$of_reservation
    filter any pbs_rstat -f
    ;;
esac
