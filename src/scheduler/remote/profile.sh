# shellcheck shell=sh
# Finding a scheduler's programs where a plain ssh command does not.

# take_from_login_profile NAME...: adds its PATH to ours, and exports those of the names that it sets.
# read_login_profile has run.
take_from_login_profile() {
  PATH=$PATH:$(login_value PATH)
  for variable; do
    value=$(login_value "$variable")
    [ -z "$value" ] || export "$variable=$value"
  done
}

# PBS's programs need be on no PATH, since its config file says where they are.
add_pbs_to_path() {
  ! command -v qstat >/dev/null || return 0
  pbs_exec=$(sed -n 's/^PBS_EXEC=//p' "${PBS_CONF_FILE:-/etc/pbs.conf}" 2>/dev/null)
  [ -z "$pbs_exec" ] || PATH=$PATH:$pbs_exec/bin
}
