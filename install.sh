#!/bin/sh
# Installs cluster-status for one user. POSIX sh and BSD tools only, as on macOS.
set -eu

usage() {
  cat <<'END'
Usage: ./install.sh [OPTIONS]
Installs cluster-status in ~/.local/bin, with each front end whose folder exists.
An archive has the program ready. In a checkout it is built first.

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
# At the top of an archive, this file is a link into share/cluster-status.
[ -f "$here/config.example" ] || [ ! -d "$here/share/cluster-status" ] || here=$here/share/cluster-status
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
exec "$(PATH=$HOME/.local/bin:$PATH:/opt/homebrew/bin:/usr/local/bin && command -v cluster-status || echo cluster-status)" "$@"'
# shellcheck disable=SC2016
earlier_wrapper_text='#!/bin/sh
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

is_in_conda() { # PATH
  case $1/ in "${CONDA_PREFIX:-/no/conda}"/*) return 0 ;; /*) ;; *) return 1 ;; esac
  above=$1
  until [ -z "$above" ] || [ -d "$above/conda-meta" ]; do above=${above%/*}; done
  [ -n "$above" ]
}

without_conda() { # FOLDERS, with colons between them
  say "$1" | tr : '\n' | while IFS= read -r entry; do is_in_conda "$entry" || say "$entry"; done | paste -s -d : -
}

# A binary that links against one of the user's conda environments dies when that changes. What they set apart from
# conda stays, since a login node's modules work through the same variables.
leave_conda() {
  ! is_in_conda "$(command -v "${CXX:-}" || true)" || unset CXX
  for name in CXXFLAGS CPPFLAGS LDFLAGS; do
    case $(printenv $name) in *"${CONDA_PREFIX:-/no/conda}"*) unset $name ;; esac
  done
  for name in PATH CMAKE_PREFIX_PATH PKG_CONFIG_PATH CPATH CPLUS_INCLUDE_PATH LIBRARY_PATH LD_LIBRARY_PATH; do
    folders=$(without_conda "$(printenv $name)")
    if [ -n "$folders" ]; then export "$name=$folders"; else unset $name; fi
  done
  unset CONDA_PREFIX
}

has_header() {
  [ ! -e "$libraries/include/$1" ] || return 0
  [ -z "$brew" ] && { [ -e "/usr/include/$1" ] || [ -e "/usr/local/include/$1" ]; }
}

can_build() {
  have cmake && have make && have "${CXX:-c++}" && have pkg-config || return 1
  for header in CLI/CLI.hpp nlohmann/json.hpp fmt/format.h utf8proc.h hiredis/hiredis.h httplib.h; do has_header "$header" || return 1; done
  [ "$(uname)" = Darwin ] || has_header sqlite3.h
}

# The word splitting of $packages is meant.
# shellcheck disable=SC2086
get_dependencies() {
  if [ -n "$brew" ]; then
    packages='cmake pkg-config cli11 nlohmann-json fmt utf8proc hiredis cpp-httplib openssl@3'
    confirm "Homebrew will install: $packages"
    "$brew" install $packages
  elif have apt-get && { [ "$(id -u)" = 0 ] || { [ -z "$conda" ] && have sudo; }; }; then
    packages='cmake make g++ pkg-config libcli11-dev nlohmann-json3-dev libfmt-dev libutf8proc-dev libsqlite3-dev libhiredis-dev libcpp-httplib-dev openssh-client'
    confirm "apt will install: $packages"
    if [ "$(id -u)" = 0 ]; then as_root='env'; else as_root='sudo env'; fi
    $as_root apt-get update -qq
    $as_root DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $packages
  elif [ -n "$conda" ]; then
    packages='cmake make pkg-config cli11 nlohmann_json fmt libutf8proc libsqlite libhiredis cpp-httplib openssl'
    # Login nodes often have a compiler from before C++20.
    printf '#include <concepts>\n#if !__clang__ && __GNUC__ < 12\n#error\n#endif\n' | "${CXX:-c++}" -std=c++20 -fsyntax-only -x c++ - 2>/dev/null || packages="$packages cxx-compiler"
    confirm "$(basename "$conda") will install from conda-forge, into $data/build-env: $packages"
    "$conda" create -y -q -p "$data/build-env" --override-channels -c conda-forge $packages
  else
    die 'the build needs Homebrew, apt with root, or micromamba or conda. Get one of those, or take an archive, which needs none.'
  fi
}

build() {
  [ -f "$here/CMakeLists.txt" ] || die 'there is no source here: use --binary PATH' 2
  conda=$(command -v micromamba || command -v mamba || command -v conda || true)
  leave_conda
  brew='' libraries=$data/build-env
  if [ "$(uname)" = Darwin ]; then
    PATH=$PATH:/opt/homebrew/bin:/usr/local/bin
    brew=$(command -v brew || true)
  fi
  if [ -n "$brew" ]; then
    libraries=$("$brew" --prefix)
    unset CMAKE_PREFIX_PATH
  fi
  PATH=$libraries/bin:$PATH
  can_build || get_dependencies
  # The shell remembers where it found the system's cmake.
  hash -r
  folder=$here/build/install
  mkdir -p "$folder" 2>/dev/null && [ -w "$folder" ] || folder=$data/build
  say 'Building; this takes a few minutes.'
  # CMake would keep the folders, the compiler and the libraries of whoever built here before.
  rm -rf "$folder/CMakeCache.txt" "$folder/CMakeFiles"
  cmake -S "$here" -B "$folder" "-DCMAKE_PREFIX_PATH=$libraries" >/dev/null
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

# macOS refuses to run what a browser has downloaded, unless Apple has vouched for it.
lift_quarantine() { ! have xattr || xattr -d -r com.apple.quarantine "$1" 2>/dev/null || true; }

# It is the copy that is tried, since the original may be in quarantine, or where nothing may run.
put_program() {
  trial=$(dirname "$program")/.cluster-status.trial
  put 755 "$trial" <"$binary"
  lift_quarantine "$trial"
  case $("$trial" --version 2>/dev/null </dev/null) in
    cluster-status\ *) mv -f "$trial" "$program" ;;
    *) rm "$trial" && die "$binary does not run here as cluster-status. Is it the one for $(uname -s) on $(uname -m)?" ;;
  esac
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
    lift_quarantine "$2/$4"
  else
    put 755 "$2/$4" <"$here/widgets/$5/$4"
  fi
  say "$1: installed $2/$4"
}

wrapper_is_ours() {
  case $(cat "$wrapper" 2>/dev/null) in "$wrapper_text" | "$earlier_wrapper_text") ;; *) return 1 ;; esac
}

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
put_program
# Early versions of the shell script always measured the jobs' GPUs, and had no such setting.
may_miss_gpu_rows=''
if ! wrapper_is_ours && { present "$wrapper" || present "$config"; }; then
  grep -q '^[^#]*JOB_GPU_USAGE=' "$config" 2>/dev/null || may_miss_gpu_rows=1
fi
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
if [ -n "$may_miss_gpu_rows" ]; then
  say
  say "Did the script show the GPUs under each of your jobs? JOB_GPU_USAGE is 0 by default, so those rows are off."
  say "To have them back, set JOB_GPU_USAGE=1 in $config"
fi
