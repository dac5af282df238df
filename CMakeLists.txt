cmake_minimum_required(VERSION 3.21)
project(cluster-status VERSION 1.0.0 LANGUAGES CXX)

option(CLUSTER_STATUS_EXTRAS "History (SQLite), Redis (hiredis) and HTTP (cpp-httplib)" ON)
option(CLUSTER_STATUS_TESTS "The unit tests, which need Catch2" OFF)
option(CLUSTER_STATUS_FUZZ "The libFuzzer targets, which need clang" OFF)
option(CLUSTER_STATUS_STATIC_RUNTIME
  "On Linux, link the C++ runtime in: it starts faster and outlives upgrades" ON)
set(CLUSTER_STATUS_MBEDTLS "" CACHE PATH
  "The prefix of one static library with all of Mbed TLS, in place of OpenSSL")
option(CMAKE_UNITY_BUILD
  "Compile each layer as one unit, which is fastest from cold; off is fastest after an edit" ON)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(CompilerSettings)
include(Dependencies)
include(Layers)
include(Embed)

add_subdirectory(src)
include(Packaging)

if(CLUSTER_STATUS_TESTS OR CLUSTER_STATUS_FUZZ)
  enable_testing()
  add_subdirectory(tests)
endif()
