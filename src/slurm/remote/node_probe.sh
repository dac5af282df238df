# shellcheck shell=sh
# Measures the cards on each GPU node, by ssh from the login node.
#
# It is given PROBE_PARTITIONS (empty for all), PROBE_TIMEOUT, GPU_QUERY, MEAN_QUERY, WANTED_LINES,
# and in PROBE_ONE_NODE the text of probe_one_node.sh. It needs $NODES.

# Those in the wanted partitions that have GPUs, and are likely to answer.
list_gpu_nodes() {
  printf '%s\n' "$NODES" | awk -v wanted="$PROBE_PARTITIONS" '
    function is_wanted(    count, names, i) {
      if (wanted == "") return 1
      if (!match($0, / Partitions=[^ ]*/)) return 0
      count = split(substr($0, RSTART + 12, RLENGTH - 12), names, ",")
      for (i = 1; i <= count; i++) {
        if (index("," wanted ",", "," names[i] ",")) return 1
      }
      return 0
    }
    $1 !~ /^NodeName=[A-Za-z0-9][A-Za-z0-9._-]*$/ || !/ CPUTot=/ { next }
    / State=[^ ]*(DOWN|NOT_RESP|POWER|FUTURE|UNKNOWN|[*])/ { next }
    / Gres=([^ ]*,)?gpu[: ]/ && is_wanted() { print substr($1, 10) }
  '
}

probe_nodes() {
  begin_answer gpu "$BUDGET"
  PROBES_END=$(($(date +%s) + LEFT - 1))
  export PROBES_END PROBE_TIMEOUT GPU_QUERY MEAN_QUERY WANTED_LINES
  list_gpu_nodes | xargs -n 1 -P 16 sh -c "$PROBE_ONE_NODE" probe
  end_answer 0
}
