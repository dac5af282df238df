# shellcheck shell=sh
# sh -c THIS sh MARKER FOLDER SCHEDULER KIND:NAME:VERSION...
#
# Prints the answers that a snapshot has, and last a line with their names; or the line "trouble".
# KIND is "own" for a file of which only the user's lines are wanted, and VERSION that of the text
# that the client has. Anyone may have written the files, so nothing of them is run or computed
# with unchecked.
marker=$1
folder=$2
scheduler=$3
shift 3
now=$(date +%s)
own_groups=$(id -G)
names=

mark() {
  printf '\n%s %s\n' "$marker" "$*"
}

give_up() {
  mark trouble "$1" "$name" "$age"
  exit 1
}

check_number() {
  case $1 in
    '' | 0?* | *[!0-9]* | ???????????*) give_up torn ;;
  esac
}

read_header() {
  read -r magic format source read_at interval private_groups checksum || give_up torn
  [ "$magic" = cluster-status-snapshot ] || give_up torn
  check_number "$format"
  [ "$format" -le 1 ] || give_up newer
  [ "$source" = "$scheduler" ] || give_up foreign
  check_number "$read_at"
  check_number "$interval"
  [ "$interval" -le 900 ] || interval=900

  age=$((now - read_at))
  [ "$age" -ge -30 ] || give_up future
  [ "$age" -le $((interval + 45)) ] || give_up old
  [ "$age" -ge 0 ] || age=0
}

# The snapshot lacks a partition of theirs.
is_not_for_us() {
  for group in $own_groups; do
    case $private_groups, in
      *",$group,"*) return 0 ;;
    esac
  done
  return 1
}

# The text is read at most once, and only if it is needed.
answer_section() {
  version=$checksum
  if [ "$kind" = own ] || [ "$version" != "$known" ]; then
    text=$(head -c 200000000)
    [ "$(printf '%s\n' "$text" | cksum)" = "$checksum" ] || give_up torn
  else
    [ $(($(wc -c))) = "${checksum#* }" ] || give_up torn
  fi
  if [ "$kind" = own ]; then
    text=$(printf '%s\n' "$text" | sed -n "s/^$(id -u) //p")
    # It has not all of the user's jobs.
    [ "$text" != withheld ] || return 0
    version=$(printf '%s\n' "$text" | cksum)
  fi

  mark note "published.$name" "$age" "$interval" "$version"
  if [ "$version" != "$known" ]; then
    mark begin "$name"
    printf '%s\n' "$text"
    mark end 0 0
  fi
  names="$names $name"
}

for section; do
  kind=${section%%:*}
  known=${section#*:*:}
  name=${section#*:}
  name=${name%%:*}
  age=
  if [ ! -f "$folder/$name" ] || [ ! -r "$folder/$name" ]; then
    give_up missing
  fi
  {
    read_header
    is_not_for_us || [ "$checksum" = withheld ] || answer_section
  } <"$folder/$name"
done
printf '\n%s .\n' "$names"
