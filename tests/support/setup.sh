# shellcheck shell=bash
# Gets what tests/run needs.

skipped() {
  echo "SKIPPED: $1"
  [ "${CI:-}" != true ] || { echo 'In CI a skip is a failure.' && exit 1; }
}

has_apt() { command -v apt-get >/dev/null; }
is_root() { [ "$(id -u)" = 0 ]; }
find_conda() { command -v micromamba || command -v mamba || command -v conda; }

missing_packages() {
  local package
  for package; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || printf '%s ' "$package"
  done
}

from_apt() {
  local missing as_root=(env) policy=/usr/sbin/policy-rc.d status=0
  has_apt || { echo "There is no apt here, so install the likes of these yourself: $*" && return; }
  read -r -a missing <<<"$(missing_packages "$@")"
  [ ${#missing[@]} -gt 0 ] || return 0
  is_root || as_root=(sudo env)
  echo "apt will install: ${missing[*]}"
  "${as_root[@]}" apt-get update -qq
  # The tests start their own servers, so the packages must not start theirs.
  [ ! -e $policy ] || policy=''
  [ -z "$policy" ] || printf '#!/bin/sh\nexit 101\n' | "${as_root[@]}" install -m 755 /dev/stdin $policy
  "${as_root[@]}" DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null || status=$?
  [ -z "$policy" ] || "${as_root[@]}" rm $policy
  return $status
}

BUILD_PACKAGES=(cmake ninja-build g++ pkg-config libcli11-dev nlohmann-json3-dev libfmt-dev libutf8proc-dev
  libsqlite3-dev libhiredis-dev libcpp-httplib-dev catch2)
FORGE_LIBRARIES=(cli11 nlohmann_json fmt libutf8proc catch2 cpp-httplib libhiredis libsqlite openssl)

# What a build needs, without ever asking for root.
need_libraries() {
  if has_apt && [ -z "$(missing_packages "${BUILD_PACKAGES[@]}")" ]; then
    return
  elif has_apt && is_root; then
    from_apt "${BUILD_PACKAGES[@]}"
  elif [ -n "$(find_conda)" ]; then
    forge unit cmake ninja pkg-config cxx-compiler "${FORGE_LIBRARIES[@]}"
    local prefix=$PWD/build/env-unit
    export PATH=$prefix/bin:$PATH CMAKE_PREFIX_PATH=$prefix
  else
    echo "If CMake misses something, install the likes of: ${BUILD_PACKAGES[*]}"
  fi
}

need_node() {
  command -v npm >/dev/null || from_apt nodejs npm
  [ tests/node_modules/.package-lock.json -nt tests/package-lock.json ] || (cd tests && npm ci --silent)
}

# What the tests of the binary run it against.
need_programs() {
  need_node
  from_apt redis-server prometheus rrdtool graphviz sqlite3 libxml2-utils tmux zsh procps chromium fonts-noto-cjk \
    fonts-inter hyperfine strace time openssh-client openssl
}

# Only root can start the lab, so nobody else is asked to install it.
need_lab() {
  need_programs
  ! is_root || from_apt slurmctld slurmd slurm-client slurmdbd mariadb-server munge openssh-server iproute2 tcsh fish
}

need_sanitizers() {
  from_apt clang
  from_apt "libclang-rt-$(clang -dumpversion | cut -d. -f1)-dev"
}

forge() { # NAME PACKAGE...: into build/env-NAME
  local conda installed=build/env-$1/complete
  if [ -e "$installed" ] && [ "$(<"$installed")" = "${*:2}" ]; then return 0; fi
  conda=$(find_conda) || { skipped "${*:2} from conda-forge: needs micromamba" && return 1; }
  rm -rf "build/env-$1"
  "$conda" create -y -q -p "$PWD/build/env-$1" --override-channels -c conda-forge "${@:2}" >/dev/null || exit 1
  echo "${*:2}" >"$installed"
}
