# shellcheck shell=sh
# Answers sections from the site's snapshot, so that the scheduler need not be asked for them.
#
# It is given SNAPSHOT_DIR, or else SITE_FILE may name the folder; in READ_SNAPSHOT the text of
# read_snapshot.sh; and FALLBACK_DELAY, the seconds to wait if the snapshot is of no use.

# The names of the sections that were answered.
published=

is_published() {
  case " $published " in
    *" $1 "*) return 0 ;;
  esac
  return 1
}

# unless_published NAME COMMAND...
unless_published() {
  is_published "$1" && return
  shift
  "$@"
}

# read_snapshot SCHEDULER SECTION...: it answers nothing unless every file is sound.
read_snapshot() {
  [ -n "$SNAPSHOT_DIR" ] || [ ! -r "$SITE_FILE" ] || read -r SNAPSHOT_DIR <"$SITE_FILE"
  SNAPSHOT_DIR=${SNAPSHOT_DIR%"${SNAPSHOT_DIR##*[![:space:]]}"}
  case $SNAPSHOT_DIR in
    '') return ;;
    /*) ;;
    *) SNAPSHOT_DIR=$HOME/$SNAPSHOT_DIR ;;
  esac

  # A shared file system may hang.
  if found=$(within "$SHORT_BUDGET" sh -c "$READ_SNAPSHOT" sh "$MARKER" "$SNAPSHOT_DIR" "$@" 2>/dev/null); then
    printf '%s\n' "$found"
    published=$(printf '%s\n' "$found" | tail -n 1)
    return
  fi
  mark note snapshot_folder "$SNAPSHOT_DIR"
  mark note snapshot_trouble "$(printf '%s\n' "$found" | sed -n "s/^$MARKER trouble //p")"
  sleep "$FALLBACK_DELAY" 2>/dev/null || sleep "${FALLBACK_DELAY%.*}"
}
