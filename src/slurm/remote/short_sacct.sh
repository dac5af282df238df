# shellcheck shell=sh
# Runs the sacct command in its arguments, and exits as that does. accounting.sh runs this.
#
# Each task's row repeats its array's submit line, which may list thousands of tasks. Such a list is
# left out, or the answer would grow with the square of their number.
exec 3>&1
status=$(
  {
    {
      "$@"
      echo $? >&4
    } | LC_ALL=C sed -E 's/( --array[= ]| -a ?)[0-9,:-]{200,}/ --array=0/' >&3
  } 4>&1
)
exit "$status"
