# shellcheck shell=sh
# Finds Slurm's programs, and who we are to them.
#
# It is given what an earlier reply told, or empty values: ME, VERSION, SAVED_PATH and SAVED_CONF.

# A profile may set any of these, and each would filter or reshape what we read.
clear_slurm_defaults() {
  unset SQUEUE_ACCOUNT SQUEUE_ALL SQUEUE_ARRAY SQUEUE_ARRAY_UNIQUE SQUEUE_FEDERATION SQUEUE_FORMAT
  unset SQUEUE_FORMAT2 SQUEUE_LICENSES SQUEUE_LOCAL SQUEUE_NAMES SQUEUE_PARTITION SQUEUE_PRIORITY
  unset SQUEUE_QOS SQUEUE_SIB SQUEUE_SIBLING SQUEUE_SORT SQUEUE_STATES SQUEUE_USERS SQUEUE_JSON
  unset SQUEUE_YAML SCONTROL_ALL SCONTROL_FEDERATION SCONTROL_FUTURE SCONTROL_LOCAL SCONTROL_SIB
  unset SCONTROL_SIBLING SACCT_FORMAT SLURM_CLUSTERS SLURM_JOB_ID SLURM_JOBID
  unset SCANCEL_ACCOUNT SCANCEL_BATCH SCANCEL_CRON SCANCEL_CTLD SCANCEL_FULL SCANCEL_HURRY
  unset SCANCEL_INTERACTIVE SCANCEL_NAME SCANCEL_PARTITION SCANCEL_QOS SCANCEL_STATE SCANCEL_USER
  unset SCANCEL_VERBOSE SCANCEL_WCKEY SPRIO_FEDERATION SPRIO_LOCAL SPRIO_SIBLING
  export SLURM_TIME_FORMAT=%s SLURM_BITSTR_LEN=0
}

use_saved_path() {
  PATH=$SAVED_PATH
  [ -z "$SAVED_CONF" ] || export SLURM_CONF="$SAVED_CONF"
}

tell_identity() {
  ME=$(id -un)
  VERSION=$(within 3 squeue --version 2>/dev/null)
  begin_answer identity 0
  printf 'user=%s\n' "$ME"
  printf 'groups=%s\n' "$(id -Gn 2>/dev/null)"
  printf 'version=%s\npath=%s\nconf=%s\n' "$VERSION" "$SAVED_PATH" "$SAVED_CONF"
  end_answer 0
}

set_up_slurm() {
  clear_slurm_defaults
  if ! command -v scontrol >/dev/null && [ -n "$SAVED_PATH" ]; then
    use_saved_path
  fi
  if ! command -v scontrol >/dev/null; then
    read_login_profile
    SAVED_PATH=$PATH:$(login_value PATH)
    SAVED_CONF=$(login_value SLURM_CONF)
    use_saved_path
    ME=
  fi
  [ -n "$ME" ] || tell_identity
}

is_before_20_11() {
  case $VERSION in
    *' 1'[0-9].* | *' 20.02'*) return 0 ;;
  esac
  return 1
}
