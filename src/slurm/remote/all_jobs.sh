# shellcheck shell=sh
# Everyone's jobs, in brief and in full.
#
# It is given QUEUE_FORMAT for squeue's -O, and OLD_QUEUE_FORMAT for its -o.

ask_queue() {
  if is_before_20_11; then
    ask squeue "$BUDGET" squeue -h -a --local -o "$OLD_QUEUE_FORMAT"
  else
    ask squeue "$BUDGET" squeue -h -a --local -O "$QUEUE_FORMAT"
  fi
}

ask_all_jobs() {
  ask jobdetail "$BUDGET" scontrol -a -d -o show job
}
