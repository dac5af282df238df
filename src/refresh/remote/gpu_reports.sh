# shellcheck shell=sh
# Prints the GPU reports of the job $2, whose paths begin with $1. Before each come a record
# separator and its path, on one line.

for report in "$1"*-"$2".out; do
  printf '\036%s\n' "$report"
  head -c 262144 -- "$report"
done
