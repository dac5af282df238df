#!/bin/sh
# Installs cluster-status for one user. POSIX sh and BSD tools only, as on macOS.
set -eu

usage() {
  cat <<'END'
Usage: ./install.sh [OPTIONS]
Builds cluster-status, and installs it in ~/.local/bin with each front end whose folder exists.

  --binary PATH          Install this binary instead of building one
  --yes                  Ask nothing
  --replace-front-ends   Swap the shell script's card and plugin for ours, with backups
  --ubersicht-dir DIR    Übersicht's widgets folder, if it is not the usual one
  --swiftbar-dir DIR     SwiftBar's plugin folder, if SwiftBar's settings do not tell it
  --uninstall            Undo it all, and put the backups back; config and history stay
END
}

say() { printf '%s\n' "$*"; }
die() { printf 'install.sh: %s\n' "$1" >&2 && exit "${2:-1}"; }
have() { command -v "$1" >/dev/null 2>&1; }
present() { [ -e "$1" ] || [ -L "$1" ]; }

here=$(cd "$(dirname "$0")" && pwd)
program=$HOME/.local/bin/cluster-status
config=${CLUSTER_WIDGET_CONF:-$HOME/.config/cluster-widget/config}
wrapper=$HOME/.config/cluster-widget/cluster-status.sh
data=$HOME/.local/share/cluster-widget
manual=$HOME/.local/share/man/man1/cluster-status.1
bash_completion=$HOME/.local/share/bash-completion/completions/cluster-status
zsh_completion=$HOME/.local/share/zsh/site-functions/_cluster-status
card=cluster-status.widget
plugin=cluster-status.stream.sh
# shellcheck disable=SC2016
wrapper_text='#!/bin/sh
exec "$HOME/.local/bin/cluster-status" "$@"'

binary='' yes='' replace='' undo=''
ubersicht=$(cat "$data/ubersicht-dir" 2>/dev/null || say "$HOME/Library/Application Support/Übersicht/widgets")
swiftbar=$(defaults read com.ameba.SwiftBar PluginDirectory 2>/dev/null || cat "$data/swiftbar-dir" 2>/dev/null || true)
while [ $# -gt 0 ]; do
  case $1 in
    --binary | --ubersicht-dir | --swiftbar-dir)
      [ $# -gt 1 ] || die "$1 needs a path" 2
      [ -e "$2" ] || die "$1: $2 does not exist" 2
      case $2 in /*) path=$2 ;; *) path=$PWD/$2 ;; esac
      case $1 in --binary) binary=$path ;; --ubersicht-dir) ubersicht=$path ;; *) swiftbar=$path ;; esac
      shift
      ;;
    --yes | -y) yes=1 ;;
    --replace-front-ends) replace=1 ;;
    --uninstall) undo=1 ;;
    --help | -h) usage && exit ;;
    *) die "unknown option $1; see --help" 2 ;;
  esac
  shift
done
case $swiftbar in \~/*) swiftbar=$HOME/${swiftbar#??} ;; esac

confirm() {
  say "$1"
  [ -z "$yes" ] || return 0
  printf 'Go on? [Y/n] '
  read -r answer || say
  case $answer in '' | [Yy]*) ;; *) die 'nothing was installed' ;; esac
}

has_header() {
  for prefix in /usr /usr/local /opt/homebrew "$data/build-env" "${CONDA_PREFIX:-/usr}"; do
    [ ! -e "$prefix/include/$1" ] || return 0
  done
  return 1
}

can_build() {
  have cmake && have make && have "${CXX:-c++}" && have pkg-config || return 1
  for header in CLI/CLI.hpp nlohmann/json.hpp fmt/format.h utf8proc.h hiredis/hiredis.h httplib.h; do has_header "$header" || return 1; done
  [ "$(uname)" = Darwin ] || has_header sqlite3.h
}

# The word splitting of $packages is meant.
# shellcheck disable=SC2086
get_dependencies() {
  conda=$(command -v micromamba || command -v mamba || command -v conda || true)
  if [ "$(uname)" = Darwin ] && have brew; then
    packages='cmake pkg-config cli11 nlohmann-json fmt utf8proc hiredis cpp-httplib'
    confirm "Homebrew will install: $packages"
    brew install $packages
  elif have apt-get && { [ "$(id -u)" = 0 ] || { [ -z "$conda" ] && have sudo; }; }; then
    packages='cmake make g++ pkg-config libcli11-dev nlohmann-json3-dev libfmt-dev libutf8proc-dev libsqlite3-dev libhiredis-dev libcpp-httplib-dev openssh-client'
    confirm "apt will install: $packages"
    if [ "$(id -u)" = 0 ]; then as_root='env'; else as_root='sudo env'; fi
    $as_root apt-get update -qq
    $as_root DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $packages
  elif [ -n "$conda" ]; then
    packages='cmake make pkg-config cli11 nlohmann_json fmt libutf8proc libsqlite libhiredis cpp-httplib'
    # Login nodes often have a compiler from before C++20.
    printf '#include <concepts>\n#if !__clang__ && __GNUC__ < 12\n#error\n#endif\n' | "${CXX:-c++}" -std=c++20 -fsyntax-only -x c++ - 2>/dev/null || packages="$packages cxx-compiler"
    confirm "$(basename "$conda") will install from conda-forge, into $data/build-env: $packages"
    "$conda" create -y -q -p "$data/build-env" --override-channels -c conda-forge $packages
  else
    die 'the build needs Homebrew, apt with root, or micromamba or conda. Get one of those, or use --binary.'
  fi
}

build() {
  [ -f "$here/CMakeLists.txt" ] || die 'there is no source here: use --binary PATH' 2
  PATH=$data/build-env/bin:$PATH:/opt/homebrew/bin
  can_build || get_dependencies
  # The shell remembers where it found the system's cmake.
  hash -r
  folder=$here/build/install
  mkdir -p "$folder" 2>/dev/null && [ -w "$folder" ] || folder=$data/build
  say 'Building; this takes a few minutes.'
  cmake -S "$here" -B "$folder" "-DCMAKE_PREFIX_PATH=$data/build-env;${CONDA_PREFIX:-}" >/dev/null
  cmake --build "$folder" --parallel "$(getconf _NPROCESSORS_ONLN | awk '{ print ($1 > 8 ? 8 : $1) }')" >/dev/null
  binary=$folder/cluster-status
}

# By rename: macOS kills a program that was overwritten in place, and the target may be a link to someone's file.
# The hidden name keeps SwiftBar from running the copy.
put() { # MODE TARGET, from standard input
  mkdir -p "$(dirname "$2")"
  cat >"$(dirname "$2")/.cluster-status.new"
  chmod "$1" "$(dirname "$2")/.cluster-status.new"
  mv -f "$(dirname "$2")/.cluster-status.new" "$2"
}

back_up() {
  number=1
  while [ -e "$data/backup/$number" ]; do number=$((number + 1)); done
  mkdir -p "$data/backup/$number"
  say "$1" >"$data/backup/$number.from"
  mv "$1" "$data/backup/$number/"
  say "Moved $1 to $data/backup/$number/"
}

# The latest backup of each path goes back, where nothing has taken its place.
restore() {
  number=1
  while [ -e "$data/backup/$number" ]; do number=$((number + 1)); done
  while number=$((number - 1)) && [ "$number" -gt 0 ]; do
    origin=$(cat "$data/backup/$number.from" 2>/dev/null) || continue
    if present "$origin" || ! mv "$data/backup/$number/$(basename "$origin")" "$origin"; then continue; fi
    rm "$data/backup/$number.from"
    say "Put back $origin"
  done
}

# One a line: the usual name, and whatever else runs the script. A file in a NAME.widget folder stands for the folder.
old_front_ends() { # FOLDER USUAL OURS
  {
    ! present "$1/$2" || say "$1/$2"
    find -L "$1/" -type f ! -name '.*' ! -name '*.md' ! -name '*.txt' ! -name '*.json' ! -path '*/node_modules/*' -exec grep -lF 'cluster-widget/cluster-status.sh' {} + 2>/dev/null || true
  } | sed -e 's|//*|/|g' -e 's|\(\.widget\)/.*|\1|' | grep -v "/$3\$" | sort -u
}

front_end() { # NAME FOLDER USUAL OURS SOURCE
  [ -d "$2" ] || { say "$1: no folder found; start the app once, then run this again." && return 0; }
  say "$2" | put 644 "$data/$5-dir"
  old=$(old_front_ends "$2" "$3" "$4")
  if [ -n "$old" ] && [ -z "$replace" ]; then
    rm -rf "${2:?}/$4"
    say "$1: your present front end stays, and works as before. --replace-front-ends swaps in ours."
    return 0
  fi
  say "$old" | while IFS= read -r item; do [ -z "$item" ] || back_up "$item"; done
  if [ -d "$here/widgets/$5/$4" ]; then
    rm -rf "${2:?}/$4"
    cp -R "$here/widgets/$5/$4" "$2/"
  else
    put 755 "$2/$4" <"$here/widgets/$5/$4"
  fi
  say "$1: installed $2/$4"
}

wrapper_is_ours() { [ "$(cat "$wrapper" 2>/dev/null)" = "$wrapper_text" ]; }

if [ -n "$undo" ]; then
  ! wrapper_is_ours || rm "$wrapper"
  rm -f "$program" "$manual" "$bash_completion" "$zsh_completion" "$data/ubersicht-dir" "$data/swiftbar-dir"
  rm -rf "${ubersicht:?}/$card" "$data/build-env" "$data/build"
  [ -z "$swiftbar" ] || rm -f "$swiftbar/$plugin"
  restore
  say 'Uninstalled. Your config and history are kept.'
  exit
fi

# In an unpacked archive this file is in share/cluster-status.
[ -n "$binary" ] || [ -f "$here/CMakeLists.txt" ] || [ ! -x "$here/../../bin/cluster-status" ] || binary=$here/../../bin/cluster-status
[ -n "$binary" ] || build
case $("$binary" --version 2>/dev/null </dev/null) in cluster-status\ *) ;; *) die "$binary does not run here as cluster-status" ;; esac
put 755 "$program" <"$binary"
if present "$wrapper" && ! wrapper_is_ours; then back_up "$wrapper"; fi
say "$wrapper_text" | put 755 "$wrapper"
# Without the empty SSH_HOST, a login node finds its own cluster.
present "$config" || sed 's/^SSH_HOST=$/#SSH_HOST=/' "$here/config.example" | put 600 "$config"
put 644 "$manual" <"$here/docs/cluster-status.1"
if [ -d "$here/src/share" ]; then
  put 644 "$bash_completion" <"$here/src/share/cluster-status.bash"
  put 644 "$zsh_completion" <"$here/src/share/_cluster-status"
else
  put 644 "$bash_completion" <"$here/../bash-completion/completions/cluster-status"
  put 644 "$zsh_completion" <"$here/../zsh/site-functions/_cluster-status"
fi
say "Installed $program"
front_end Übersicht "$ubersicht" cluster-queue.widget "$card" ubersicht
front_end SwiftBar "$swiftbar" cluster.sh "$plugin" swiftbar
case :$PATH: in *":$HOME/.local/bin:"*) ;; *) say "Add $HOME/.local/bin to your PATH to run cluster-status by name." ;; esac

say
case $("$program" </dev/null) in
  *'SSH_HOST is not set'*)
    "$program" --demo --plain
    say
    say "That was the demo. To see your cluster, set one line in $config:"
    say '  SSH_HOST=your-login-node'
    ;;
  *) "$program" --plain ;;
esac
