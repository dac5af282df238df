# shellcheck shell=sh
# The nodes whose cards probe_nodes.sh measures.
#
# It is given PROBE_PARTITIONS (empty for all). It needs $NODES.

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
