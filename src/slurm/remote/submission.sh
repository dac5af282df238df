# shellcheck shell=sh
# What only `fit` needs to know.

ask_all_nodes() {
  ask all_nodes "$BUDGET" scontrol -a -d -o show node
}

# The user submits from a login shell, whose profile may set defaults for sbatch. Nothing else of
# the environment leaves the login node. A program that the profile starts may keep the pipe open,
# so the list ends at a line of ours.
ask_environment() {
  begin_answer environment "$SHORT_BUDGET"
  {
    env
    [ "$LEFT" -le 0 ] || echo 'echo; env' | within "$LEFT" "${SHELL:-/bin/sh}" -l 2>/dev/null
    printf '\nEND_OF_VARIABLES\n'
  } | sed -n '/^END_OF_VARIABLES$/q; /^SBATCH_/p'
  end_answer 0
}
