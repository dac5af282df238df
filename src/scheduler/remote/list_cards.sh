# shellcheck shell=sh
# Prints this node's cards for gpu/probe_output.cpp. With the argument "own", only those are
# measured that this process may use. Its lines are:
#
#   INDEX, NAME, USED, TOTAL, UTIL   A measured card, with its memory in MiB.
#   GPU BUS                          The address of each of those, in the same order. NVIDIA's mean
#                                    utilisation follows it.
#   card BUS MINOR [sliced]          Each card that the driver has, measured or not.

list_nvidia_cards() {
  nvidia-smi --query-gpu=index,name,memory.used,memory.total,utilization.gpu \
    --format=csv,noheader,nounits | grep '^[0-9]' && has_nvidia=1
  [ -z "$has_nvidia" ] || nvidia-smi -q -d UTILIZATION | grep -E '^GPU |Samples$|Avg'

  for card in /proc/driver/nvidia/gpus/*; do
    [ -r "$card/information" ] || continue
    has_nvidia=1
    minor=$(sed -n 's/^Device Minor:[^0-9]*//p' "$card/information")
    set -- "/proc/driver/nvidia/capabilities/gpu$minor"/mig/gi*
    sliced=
    [ ! -e "$1" ] || sliced=sliced
    echo "card ${card##*/} $minor $sliced"
  done
}

mebibytes_in() {
  read -r bytes <"$1" && echo $((bytes / 1048576))
}

list_amd_cards() {
  index=0
  for card in /sys/class/drm/renderD*; do
    [ "$(cat "$card/device/vendor")" = 0x1002 ] || continue
    bus=$(sed -n 's/^PCI_SLOT_NAME=//p' "$card/device/uevent")
    echo "card $bus ${card##*renderD}"
    [ "$1" != own ] || [ -r "/dev/dri/${card##*/}" ] || continue

    name=$(cat "$card/device/product_name")
    used=$(mebibytes_in "$card/device/mem_info_vram_used")
    total=$(mebibytes_in "$card/device/mem_info_vram_total")
    echo "$index, ${name:-[N/A]}, $used, $total, $(cat "$card/device/gpu_busy_percent")"
    echo "GPU $bus"
    index=$((index + 1))
  done
}

# Beside NVIDIA's cards, one of AMD's is the processor's own graphics.
has_nvidia=
{
  list_nvidia_cards
  [ -n "$has_nvidia" ] || list_amd_cards "$1"
} </dev/null 2>/dev/null
