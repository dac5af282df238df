# shellcheck shell=sh
# Finds out which scheduler the login node has. Slurm comes first, since it has wrappers that are
# named like PBS's programs. No test here needs the scheduler's server.

has() {
  command -v "$1" >/dev/null
}

# A distribution's package may be there with no cluster behind it.
has_slurm() {
  case $(command -v scontrol) in
    '') return 1 ;;
    /usr/bin/* | /bin/*) ;;
    *) return 0 ;;
  esac
  [ -n "$SLURM_CONF$SLURM_CONF_SERVER" ] || [ -e /etc/slurm/slurm.conf ] ||
    [ -e /etc/slurm-llnl/slurm.conf ] || [ -e /run/slurm/conf/slurm.conf ]
}

name_other_scheduler() {
  add_pbs_to_path
  qstat_says=
  lsid_says=
  ! has qstat || qstat_says=$(within 3 qstat --version 2>&1)
  case $qstat_says in
    *pbs_version*) echo pbs && return ;;
  esac
  ! has lsid || lsid_says=$(within 3 lsid -V 2>&1)
  case $lsid_says in
    *[Oo]pen[Ll]ava* | *[Vv]olclava*) echo 'OpenLava or volclava' && return ;;
  esac
  if has lsid && has bhosts; then
    echo lsf
  elif has qhost && has qconf; then
    echo 'Grid Engine'
  elif printf '%s\n' "$qstat_says" | grep -qi '^version: '; then
    echo Torque
  elif has scontrol; then
    echo slurm
  fi
}

# detect_scheduler KEY: it ends the reply if it finds another than that.
detect_scheduler() {
  found=slurm
  if ! has_slurm; then
    read_login_profile
    found=$(
      take_from_login_profile SLURM_CONF SLURM_CONF_SERVER PBS_CONF_FILE LSF_ENVDIR
      if has_slurm; then echo slurm; else name_other_scheduler; fi
    )
  fi
  begin_answer scheduler 0
  printf '%s' "$found"
  end_answer 0
  [ "${found:-$1}" = "$1" ] || close_reply
}
