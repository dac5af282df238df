# shellcheck shell=sh
# The user's own files, such as a job's output.
#
# It is given in READ_FILE the text of read_file.sh, and FILE_TIMEOUT, the seconds for each file.

hung_files=0

# ask_file NAME PATH head|tail BYTES LINES
#
# A process that waits for a hung file system may never end, so we leave no more than two.
ask_file() {
  [ "$hung_files" -lt 2 ] || return 0
  start_timer "$FILE_TIMEOUT"
  [ "$LEFT" -gt 0 ] || return 0
  name=$1
  shift
  ask "$name" "$FILE_TIMEOUT" sh -c "$READ_FILE" sh "$@"
  [ $? -lt 124 ] || hung_files=$((hung_files + 1))
}

# print_bytes PATH FROM TO
print_bytes() {
  tail -c +$(($2 + 1)) -- "$1" | head -c $(($3 - $2))
}

# seam_at PATH OFFSET: a checksum of the last bytes before it.
seam_at() {
  print_bytes "$1" $(($2 > 256 ? $2 - 256 : 0)) "$2" | cksum | tr -d ' \t'
}

# send_growth INDEX PATH OFFSET SEAM: sends what the file has past the offset, at most the last
# $MOST_GROWTH bytes of it, as the answer growth.INDEX.FROM.TO.SEAM. It leaves the new $offset and
# $seam. A job that is requeued writes its file anew, which shows in the size or the seam.
send_growth() {
  offset=$3
  seam=$4
  [ -f "$2" ] && [ -r "$2" ] && size=$(wc -c <"$2") || return 0
  size=$((size))
  [ "$size" != "$offset" ] || return 0

  from=$offset
  if [ "$size" -lt "$offset" ] || [ "$(seam_at "$2" "$offset")" != "$seam" ]; then
    from=0
  fi
  [ $((size - from)) -le "$MOST_GROWTH" ] || from=$((size - MOST_GROWTH))
  offset=$size
  seam=$(seam_at "$2" "$size")
  mark begin "growth.$1.$from.$size.$seam"
  print_bytes "$2" "$from" "$size"
  mark end 0 0
}

# follow_files SECONDS PATH OFFSET SEAM [PATH OFFSET SEAM]: looks once, and then each second.
follow_files() {
  seconds_left=$1
  while :; do
    send_growth 0 "$2" "$3" "$4"
    set -- "$1" "$2" "$offset" "$seam" "$5" "$6" "$7"
    if [ -n "$5" ]; then
      send_growth 1 "$5" "$6" "$7"
      set -- "$1" "$2" "$3" "$4" "$5" "$offset" "$seam"
    fi
    [ "$seconds_left" -gt 0 ] || return 0
    seconds_left=$((seconds_left - 1))
    sleep 1
  done
}
