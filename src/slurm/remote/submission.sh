# shellcheck shell=sh
# What only `fit` needs to know.

ask_all_nodes() {
  ask all_nodes "$BUDGET" scontrol -a -d -o show node
}

# The user submits from a login shell, whose profile may set defaults for sbatch. Nothing else of
# the environment leaves the login node.
ask_environment() {
  begin_answer environment "$SHORT_BUDGET"
  {
    env
    [ "$LEFT" -le 0 ] || echo 'echo; env' | within "$LEFT" "${SHELL:-/bin/sh}" -l 2>/dev/null
  } | grep '^SBATCH_'
  end_answer 0
}
