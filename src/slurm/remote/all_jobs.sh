# shellcheck shell=sh
# Everyone's jobs, in brief and in full.
#
# It is given QUEUE_FORMAT for squeue's -O, and OLD_QUEUE_FORMAT for its -o; and
# EVERYONES_JOB_FORMAT for its -O.

ask_queue() {
  if is_before_20_11; then
    ask squeue "$BUDGET" squeue -h -a --local -o "$OLD_QUEUE_FORMAT"
  else
    ask squeue "$BUDGET" squeue -h -a --local -O "$QUEUE_FORMAT"
  fi
}

# These two are for a site's snapshot.
ask_every_node() {
  ask scontrol "$BUDGET" scontrol -a -d -o show node || close_reply
}

ask_everyones_jobs() {
  ask myjobs "$BUDGET" squeue -h -a --local -t all -O "$EVERYONES_JOB_FORMAT"
}

ask_all_jobs() {
  ask jobdetail "$BUDGET" scontrol -a -d -o show job
}
