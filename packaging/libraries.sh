# shellcheck shell=bash
# The compiler and the libraries of an archive, for any target. packaging/archive reads this file.
#
# zig and the header-only libraries come from conda-forge. The C libraries are compiled from
# Debian's source packages, which are signed and carry its security patches.

TOOLS=$PWD/build/env-archive
SOURCES=$PWD/build/archive-sources
HEADER_LIBRARIES=(cli11 nlohmann_json fmt cpp-httplib)
C_LIBRARIES=(sqlite3 hiredis utf8proc mbedtls)
# The hiredis of the release before this one calls a function through a pointer of the wrong type.
DEBIAN_RELEASE=trixie

# What an earlier version of this file made is made again.
is_up_to_date() { # FOLDER
  [ "$1/complete" -nt "${BASH_SOURCE[0]}" ]
}

# With package lists of its own, apt needs no root and leaves the machine's as they are.
download_sources() {
  local options=(-qq -o "Dir::Etc::SourceList=$SOURCES/sources.list" -o Dir::Etc::SourceParts=-
    -o "Dir::State::Lists=$SOURCES/lists" -o "Dir::Cache=$SOURCES/cache" -o APT::Sandbox::User=root)
  mkdir -p lists/partial cache/archives/partial
  # shellcheck disable=SC2016
  apt-get indextargets --format 'deb-src $(REPO_URI) '"$DEBIAN_RELEASE main" 'Label: Debian' | sort -u >sources.list
  [ -s sources.list ] || { echo "apt knows no mirror of Debian here; try: apt-get update" >&2 && return 1; }
  apt-get "${options[@]}" update
  apt-get "${options[@]}" source "${C_LIBRARIES[@]}"

  local name
  for name in "${C_LIBRARIES[@]}"; do mv "$name"-*/ "$name"; done
  (cd sqlite3 && ./configure && make sqlite3.c)
}

need_archive_tools() {
  has_apt || { echo 'An archive is built on Debian, whose source packages it needs.' >&2 && exit 1; }
  from_apt cmake ninja-build make gcc dpkg-dev tcl jq
  forge archive zig=0.15 "${HEADER_LIBRARIES[@]}" || return 1
  ! is_up_to_date "$SOURCES" || return 0

  rm -rf "$SOURCES"
  mkdir -p "$SOURCES"
  (
    cd "$SOURCES" || exit
    download_sources >log
  )
  touch "$SOURCES/complete"
}

# Unless it optimizes, zig adds checks for undefined behaviour, whose runtime we do not link.
write_compilers() { # FOLDER ZIG_TARGET
  local tool
  for tool in cc c++ ar ranlib; do
    local words=$tool
    [[ $tool != c* ]] || words+=" -target $2 -fno-sanitize=undefined"
    printf '#!/bin/sh\nZIG_GLOBAL_CACHE_DIR="%s" exec "%s" %s "$@"\n' "$PWD/build/zig-cache" "$TOOLS/bin/zig" "$words" \
      >"$1/$tool"
    chmod +x "$1/$tool"
  done
}

# Into FOLDER/libraries, with the compilers in FOLDER.
compile_c_libraries() { # FOLDER OPTIMIZATION
  local prefix=$1/libraries
  local compile=("$1/cc" "$2" -g0 -w -DNDEBUG -ffunction-sections -fdata-sections -c)
  ! is_up_to_date "$prefix" || return 0
  rm -rf "$prefix"
  mkdir -p "$prefix"/{include/hiredis,lib,objects}
  cp "$SOURCES"/{sqlite3/sqlite3.h,utf8proc/utf8proc.h} "$prefix/include/"
  cp "$SOURCES"/hiredis/{alloc,hiredis,read,sds}.h "$prefix/include/hiredis/"
  cp -r "$SOURCES"/mbedtls/include/{mbedtls,psa} "$prefix/include/"

  (
    cd "$prefix/objects" || exit
    # Without usleep, SQLite waits for a lock in whole seconds.
    "${compile[@]}" -DHAVE_USLEEP -DSQLITE_OMIT_LOAD_EXTENSION -DSQLITE_ENABLE_LOCKING_STYLE=0 "$SOURCES/sqlite3/sqlite3.c"
    "$1/ar" rcs ../lib/libsqlite3.a sqlite3.o
    "${compile[@]}" "$SOURCES/utf8proc/utf8proc.c"
    "$1/ar" rcs ../lib/libutf8proc.a utf8proc.o
    local name
    for name in alloc async hiredis net read sds; do "${compile[@]}" "$SOURCES/hiredis/$name.c"; done
    "$1/ar" rcs ../lib/libhiredis.a {alloc,async,hiredis,net,read,sds}.o
    mkdir mbedtls
    for name in "$SOURCES"/mbedtls/library/*.c; do
      "${compile[@]}" "-I$prefix/include" -o "mbedtls/$(basename "$name" .c).o" "$name"
    done
    "$1/ar" rcs ../lib/libmbedtls.a mbedtls/*.o
  )
  touch "$prefix/complete"
}

# SQLite is in the public domain. The others ask that their notices go with the binary.
copy_licences() { # FOLDER
  local name package
  mkdir -p "$1"
  for name in "${HEADER_LIBRARIES[@]}"; do
    package=$(jq -r .extracted_package_dir "$TOOLS/conda-meta/$name"-[0-9]*.json)
    cat "$package"/info/licenses/* >"$1/$name"
  done
  cp "$SOURCES/hiredis/COPYING" "$1/hiredis"
  cp "$SOURCES/mbedtls/LICENSE" "$1/mbedtls"
  cp "$SOURCES/utf8proc/LICENSE.md" "$1/utf8proc"
  cp "$TOOLS/lib/zig/libc/musl/COPYRIGHT" "$1/musl"
  cp "$TOOLS/lib/zig/libcxx/LICENSE.TXT" "$1/libc++"
}
