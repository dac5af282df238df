# shellcheck shell=sh
# Measures the cards of up to eight of the user's jobs, with a step that has one task on each node.
#
# It is given in LIST_CARDS and PROBE_IN_JOB the texts of list_cards.sh and probe_in_job.sh.
# It needs $JOBS.

# Prints each job's number, its count of nodes, and its GPUs on a node if it asked for them by task.
# The columns are the first nine of kColumns in squeue.cpp.
list_gpu_jobs() {
  printf '%s\n' "$JOBS" | awk '
    BEGIN {
      RS = "\036"
      FS = "\037"
    }
    $3 != "RUNNING" || $2 !~ /^[0-9]+$/ || !($4 > 0) { next }
    ($6 $7 $8 $9) ~ /gpu([:=,]|N.A|$)/ && listed++ < 8 {
      per_node = 0
      if ($9 ~ /gpu/) {
        per_task = $9
        sub(/.*gpu[^,]*[:=]/, "", per_task)
        per_node = int(per_task * $5 / $4)
      }
      print $2, $4 + 0, per_node
    }
  '
}

# run_step FLAG...: in $job, on $node_count nodes.
run_step() {
  is_before_20_11 || set -- --overlap "$@"
  set -- -Q -N"$node_count" -n"$node_count" --ntasks-per-node=1 --mpi=none --chdir=/ "$@"
  within "$LEFT" srun --jobid="$job" -J cluster-status "$@" /bin/sh -c "$PROBE_IN_JOB" "$job"
}

# A job with GPUs by task gives a step only one task's, unless the step asks for the node's. Slurm
# may refuse that, and then one task's are better than none.
probe_job() {
  if [ "$per_node" -gt 0 ]; then
    run_step --gres=gpu:"$per_node" --immediate=2 && return
    [ $? -lt 124 ] || return
  fi
  run_step
}

probe_listed_jobs() {
  while read -r job node_count per_node; do
    probe_job </dev/null &
  done
  wait
}

probe_jobs() {
  begin_answer jobgpu 8
  export LIST_CARDS
  if [ "$LEFT" -gt 0 ]; then
    list_gpu_jobs | probe_listed_jobs
  fi
  end_answer 0
}
