# shellcheck shell=bash
# Gets what tests/run needs.

skipped() {
  echo "SKIPPED: $1"
  [ "${CI:-}" != true ] || { echo 'In CI a skip is a failure.' && exit 1; }
}

from_apt() {
  local package missing=() as_root=(env) policy=/usr/sbin/policy-rc.d status=0
  for package; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  [ "$(id -u)" = 0 ] || as_root=(sudo env)
  echo "apt will install: ${missing[*]}"
  "${as_root[@]}" apt-get update -qq
  # The tests start their own servers, so the packages must not start theirs.
  [ ! -e $policy ] || policy=''
  [ -z "$policy" ] || printf '#!/bin/sh\nexit 101\n' | "${as_root[@]}" install -m 755 /dev/stdin $policy
  "${as_root[@]}" DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null || status=$?
  [ -z "$policy" ] || "${as_root[@]}" rm $policy
  return $status
}

install_tools() {
  local packages=(cmake ninja-build ccache g++ pkg-config libcli11-dev nlohmann-json3-dev libfmt-dev libsqlite3-dev libhiredis-dev
    libcpp-httplib-dev catch2 clang clang-format clang-tidy shellcheck redis-server prometheus rrdtool graphviz sqlite3 libxml2-utils
    tmux zsh procps chromium fonts-noto-cjk fonts-inter hyperfine strace time openssh-client)
  if command -v apt-get >/dev/null; then
    command -v npm >/dev/null || packages+=(nodejs npm)
    [ "$(id -u)" != 0 ] || packages+=(slurmctld slurmd slurm-client slurmdbd mariadb-server munge openssh-server iproute2 tcsh fish)
    from_apt "${packages[@]}"
    from_apt "libclang-rt-$(clang -dumpversion | cut -d. -f1)-dev"
  else
    echo "There is no apt here, so install the likes of these yourself: nodejs ${packages[*]}"
  fi
  [ tests/node_modules/.package-lock.json -nt tests/package-lock.json ] || (cd tests && npm ci --silent)
  ! command -v ccache >/dev/null || export CMAKE_CXX_COMPILER_LAUNCHER=ccache
}

forge() { # NAME PACKAGE...: into build/env-NAME
  local conda
  [ ! -e "build/env-$1/complete" ] || return 0
  conda=$(command -v micromamba || command -v mamba || command -v conda) || { skipped "${*:2} from conda-forge: needs micromamba" && return 1; }
  "$conda" create -y -q -p "$PWD/build/env-$1" --override-channels -c conda-forge "${@:2}" >/dev/null || exit 1
  touch "build/env-$1/complete"
}
