# shellcheck shell=sh
# Jobs from the accounting database.
#
# It is given FIELD_SEPARATOR, ACCOUNTING_FORMAT, and in SHORT_SACCT the text of short_sacct.sh. The
# ended jobs are those of the last day, or ONLY_JOB however old it is. The log runs from LOG_FROM, or
# else from LOG_REACH seconds ago, to LOG_TO, or else to now.

# sacct wants dates in the cluster's zone.
date_at() {
  date -d "@$1" +%Y-%m-%dT%H:%M:%S
}

date_ago() {
  date_at $(($(date +%s) - $1))
}

has_submit_line() {
  case $VERSION in
    *' 20.11'*) return 1 ;;
  esac
  ! is_before_20_11
}

# From 24.05 on. The list of columns costs the database nothing.
has_output_files() {
  within 3 sacct --helpformat 2>/dev/null | grep -q StdErr
}

# ask_sacct NAME SECONDS FLAG...: every run of a job that was requeued gets a row.
ask_sacct() {
  section=$1
  seconds=$2
  shift 2
  columns=$ACCOUNTING_FORMAT
  if has_submit_line; then
    columns=$columns,SubmitLine
  fi
  if [ "$section" = sacct ] && has_output_files; then
    columns=$columns,StdOut,StdErr
  fi
  set -- sacct -n -P -D --delimiter="$FIELD_SEPARATOR" --format="$columns" "$@"
  ask "$section" "$seconds" sh -c "$SHORT_SACCT" sh "$@"
}

ask_ended_jobs() {
  if [ -n "$ONLY_JOB" ]; then
    ask_sacct sacct "$BUDGET" -u "$ME" -j "$ONLY_JOB"
  else
    ask_sacct sacct "$SHORT_BUDGET" -u "$ME" -S "$(date_ago 86400)"
  fi
}

ask_job_log() {
  if [ -n "$LOG_FROM" ]; then
    set -- -S "$(date_at "$LOG_FROM")"
  else
    set -- -S "$(date_ago "$LOG_REACH")"
  fi
  if [ -n "$LOG_TO" ]; then
    set -- "$@" -E "$(date_at "$LOG_TO")"
  fi
  ask_sacct joblog "$BUDGET" -a -X "$@"
}
