# shellcheck shell=sh
# The start of a script for PBS or LSF: its programs, who we are to them, and the nodes.
#
# It is given VARIABLES, the names of those that the programs need; ME, as an earlier reply told it,
# or empty; and NODES_EXTRA, the seconds that the nodes have on top of the budget.

# find_programs PROGRAM [NAME=VALUE...]: the values are those that an earlier reply told.
# shellcheck disable=SC2086,SC2163 # $VARIABLES is several words, and "$@" holds whole assignments.
find_programs() {
  program=$1
  shift
  told_variables=
  ! command -v "$program" >/dev/null || return 0
  told_variables="PATH $VARIABLES"
  [ $# = 0 ] || export "$@"
  ! command -v "$program" >/dev/null || return 0
  read_login_profile
  take_from_login_profile $VARIABLES
  ME=
}

tell_identity_unless_known() {
  [ -z "$ME" ] || return 0
  ME=$(id -un)
  begin_answer identity 0
  printf 'user=%s\n' "$ME"
  printf 'groups=%s\n' "$(id -Gn 2>/dev/null)"
  for variable in $told_variables; do
    printf '%s=%s\n' "$variable" "$(printenv "$variable")"
  done
  end_answer 0
}

begin_nodes() {
  tell_clock
  extend_budget "$NODES_EXTRA"
  # shellcheck disable=SC2034 # The scheduler's own functions read it.
  NODES_BUDGET=$((BUDGET + NODES_EXTRA))
}

end_nodes() {
  [ "$NODES_EXTRA" = 0 ] || start_budget
}
