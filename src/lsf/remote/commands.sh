# shellcheck shell=sh
# What we ask LSF. Where the hosts fail, the reply ends. Its commands never give up on a server that
# is down, so each relies on its deadline.
#
# Beside what session.sh needs, it is given SHORT_BUDGET and JOBS_BUDGET, and for bjobs's -o
# OWN_JOB_FIELDS, JOB_FIELDS and ROW_FIELDS.

# A profile may set any of these, and each would reshape what we read.
set_up_lsf() {
  unset LSB_BHOSTS_FORMAT LSB_BJOBS_FORMAT LSB_BQUEUES_FORMAT LSF_LSLOAD_FORMAT
}

ask_nodes() {
  begin_nodes
  ask lsf_hosts "$NODES_BUDGET" bhosts -w -X || close_reply
  ask lsf_gpus "$NODES_BUDGET" bhosts -gpu -w
  end_nodes
}

ask_own_jobs() {
  ask lsf_jobs "$JOBS_BUDGET" bjobs -a -json -o "$OWN_JOB_FIELDS"
}

ask_queues() {
  ask lsf_queues "$SHORT_BUDGET" bqueues -l
}

ask_groups() {
  ask lsf_groups "$SHORT_BUDGET" bmgroup -w -r
}

ask_own_queues() {
  ask lsf_my_queues "$SHORT_BUDGET" bqueues -u "$ME" -noheader -o queue_name
}

ask_version() {
  ask lsf_version "$SHORT_BUDGET" lsid
}

ask_queue() {
  ask lsf_queue "$BUDGET" bjobs -u all -noheader -o "$ROW_FIELDS"
}

ask_all_jobs() {
  ask lsf_all_jobs "$BUDGET" bjobs -a -u all -json -o "$JOB_FIELDS"
}

ask_gpu_load() {
  ask lsf_gpuload "$SHORT_BUDGET" lsload -gpuload -w
}
