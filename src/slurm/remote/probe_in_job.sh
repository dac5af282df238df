# shellcheck shell=sh
# Prints the cards that a step of the job $0 sees, each after JOB@NODE@IDS. job_probe.sh runs this.

ids=$(echo "${SLURM_STEP_GPUS:-${CUDA_VISIBLE_DEVICES:-$ROCR_VISIBLE_DEVICES}}" | tr , +)
/bin/sh -c "$LIST_CARDS" sh own | while read -r row; do
  echo "$0@$SLURMD_NODENAME@$ids, $row"
done
