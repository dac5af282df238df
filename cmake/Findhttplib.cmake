# Defines httplib::httplib, without TLS where there is a choice, and sets httplib_IS_SHARED.

find_path(httplib_INCLUDE_DIR httplib.h)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(httplib REQUIRED_VARS httplib_INCLUDE_DIR)

if(httplib_FOUND AND NOT TARGET httplib::httplib)
  add_library(httplib::httplib INTERFACE IMPORTED)
  target_include_directories(httplib::httplib INTERFACE ${httplib_INCLUDE_DIR})

  # Debian splits the header, and ships the rest only as a shared library.
  file(STRINGS ${httplib_INCLUDE_DIR}/httplib.h httplib_DEFINITIONS
    REGEX "^inline .*Server::Server" LIMIT_COUNT 1)
  if(NOT httplib_DEFINITIONS)
    set(httplib_IS_SHARED ON)
    find_package(PkgConfig REQUIRED)
    pkg_check_modules(cpp_httplib REQUIRED IMPORTED_TARGET cpp-httplib)
    target_link_libraries(httplib::httplib INTERFACE PkgConfig::cpp_httplib)
  elseif(APPLE AND NOT CMAKE_CROSSCOMPILING)
    # Some versions of the header call these whatever is defined. zig has no frameworks.
    target_link_libraries(httplib::httplib INTERFACE
      "-framework CoreFoundation" "-framework CFNetwork")
  endif()
endif()
