# shellcheck shell=sh
# Prints the cards of the node $1, each after its name. probe_nodes.sh runs this.

node=$1
left=$((PROBES_END - $(date +%s)))
[ "$left" -le "$PROBE_TIMEOUT" ] || left=$PROBE_TIMEOUT
if [ "$left" -le 0 ] || [ -z "$node" ]; then
  exit 0
fi

# Host keys go unchecked and unrecorded: nodes are reinstalled often, and we send them nothing.
set -- ssh -a -x -T -o BatchMode=yes -o ConnectTimeout="$left"
set -- "$@" -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null
if command -v timeout >/dev/null; then
  set -- timeout -k 1 "$left" "$@"
fi
# The script goes in on standard input, since the user's shell there may be of any kind. What its
# profile prints is left out. Other probes write to the same pipe, so each line is one write.
printf '%s\n' "$LIST_CARDS" | "$@" "$node" "timeout $left sh -s" 2>/dev/null |
  grep -E '^[0-9]|^GPU |^card |Samples$|Avg' |
  while read -r row; do
    printf '%s, %s\n' "$node" "$row"
  done
