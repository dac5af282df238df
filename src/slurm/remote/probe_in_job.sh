# shellcheck shell=sh
# Prints the cards that a step of the job $0 sees, each after JOB@NODE@IDS. job_probe.sh runs this.

ids=$(echo "${SLURM_STEP_GPUS:-$CUDA_VISIBLE_DEVICES}" | tr , +)
{
  $GPU_QUERY
  $MEAN_QUERY | grep -E "$WANTED_LINES"
} | while read -r row; do
  echo "$0@$SLURMD_NODENAME@$ids, $row"
done
