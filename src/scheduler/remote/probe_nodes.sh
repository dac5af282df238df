# shellcheck shell=sh
# Measures the cards on each GPU node, by ssh from the login node.
#
# It is given PROBE_TIMEOUT, and in LIST_CARDS and PROBE_ONE_NODE the texts of list_cards.sh and
# probe_one_node.sh. The scheduler's script has list_gpu_nodes.

probe_nodes() {
  begin_answer gpu "$BUDGET"
  PROBES_END=$(($(date +%s) + LEFT - 1))
  export PROBES_END PROBE_TIMEOUT LIST_CARDS
  list_gpu_nodes | xargs -n 1 -P 16 sh -c "$PROBE_ONE_NODE" probe
  end_answer 0
}
