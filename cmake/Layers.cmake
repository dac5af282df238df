# add_layer(NAME [USES layer...] SOURCES file...)
#
# Makes the library NAME of one folder in src/. It can include the headers in
# include/cluster_status/NAME, those of the layers that it USES, and those that these use in turn.
# Any other is not on its include path, so that a wrong include is a build error.
function(add_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "USES;SOURCES")
  add_library(${name} STATIC ${layer_SOURCES})
  target_link_libraries(${name} PUBLIC ${layer_USES})

  # include/ itself would show every layer, so each has a root that links to its own folder alone.
  set(root ${PROJECT_BINARY_DIR}/layers/${name})
  file(MAKE_DIRECTORY ${root}/cluster_status)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include/cluster_status/${name}
    ${root}/cluster_status/${name} SYMBOLIC)
  target_include_directories(${name} PUBLIC ${root})

  precompile_library_headers(${name})
endfunction()

# precompile_library_headers(TARGET [HEADER...])
#
# A unity build reads the libraries' headers once a layer, and gains nothing from this.
function(precompile_library_headers target)
  if(NOT CMAKE_UNITY_BUILD)
    target_precompile_headers(${target} PRIVATE
      <algorithm> <chrono> <functional> <map> <optional> <string> <vector> <fmt/format.h> ${ARGN})
  endif()
endfunction()
