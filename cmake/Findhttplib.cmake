# Defines httplib::httplib, with TLS from CLUSTER_STATUS_MBEDTLS or else from OpenSSL, where there is
# one. It sets httplib_LOADS_LIBRARIES if that takes shared libraries.

find_path(httplib_INCLUDE_DIR httplib.h)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(httplib REQUIRED_VARS httplib_INCLUDE_DIR)
if(NOT httplib_FOUND OR TARGET httplib::httplib)
  return()
endif()

add_library(httplib::httplib INTERFACE IMPORTED)
target_include_directories(httplib::httplib INTERFACE ${httplib_INCLUDE_DIR})

# Debian splits the header, and ships the rest only as a shared library, which has OpenSSL.
file(STRINGS ${httplib_INCLUDE_DIR}/httplib.h httplib_DEFINITIONS
  REGEX "^inline .*Server::Server" LIMIT_COUNT 1)
if(NOT httplib_DEFINITIONS)
  set(httplib_LOADS_LIBRARIES ON)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(cpp_httplib REQUIRED IMPORTED_TARGET cpp-httplib)
  target_link_libraries(httplib::httplib INTERFACE PkgConfig::cpp_httplib)
  return()
endif()

if(CLUSTER_STATUS_MBEDTLS)
  # zig has no frameworks, so on macOS the roots come from /etc/ssl/cert.pem and not the keychain.
  target_compile_definitions(httplib::httplib INTERFACE
    CPPHTTPLIB_MBEDTLS_SUPPORT CPPHTTPLIB_DISABLE_MACOSX_AUTOMATIC_ROOT_CERTIFICATES)
  target_include_directories(httplib::httplib INTERFACE ${CLUSTER_STATUS_MBEDTLS}/include)
  target_link_libraries(httplib::httplib INTERFACE ${CLUSTER_STATUS_MBEDTLS}/lib/libmbedtls.a)
else()
  # On Linux it goes into a module, which a static OpenSSL need not be fit for.
  if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    list(PREPEND CMAKE_FIND_LIBRARY_SUFFIXES .so)
  endif()
  find_package(OpenSSL 3)
  if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    list(POP_FRONT CMAKE_FIND_LIBRARY_SUFFIXES)
  endif()
  if(OpenSSL_FOUND)
    set(httplib_LOADS_LIBRARIES ON)
    target_compile_definitions(httplib::httplib INTERFACE CPPHTTPLIB_OPENSSL_SUPPORT)
    target_link_libraries(httplib::httplib INTERFACE OpenSSL::SSL)
  else()
    message(WARNING "Without OpenSSL 3, this build cannot read a Prometheus over https")
  endif()
endif()

if(APPLE AND NOT CMAKE_CROSSCOMPILING)
  # Some versions of the header call these whatever is defined.
  target_link_libraries(httplib::httplib INTERFACE
    "-framework CoreFoundation" "-framework CFNetwork" "-framework Security")
endif()
