# shellcheck shell=sh
# Prints a part of the file $1: "head" or "tail" ($2), at most $3 bytes, and of a tail at most $4
# lines if that is set. files.sh runs this, and file_answers.cpp knows its statuses.

[ -e "$1" ] || exit 66
[ -f "$1" ] || exit 65
[ -r "$1" ] || exit 77
if [ -z "$4" ]; then
  exec "$2" -c "$3" -- "$1"
fi
tail -c "$3" -- "$1" | tail -n "$4"
