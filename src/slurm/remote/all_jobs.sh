# shellcheck shell=sh
# Everyone's jobs, in brief and in full.

ask_queue() {
  ask squeue "$BUDGET" squeue -h -a --local -o '%P|%T|%u|%i|%V|%S|%a'
}

ask_all_jobs() {
  ask jobdetail "$BUDGET" scontrol -a -d -o show job
}
