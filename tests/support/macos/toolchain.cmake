# Cross-compiles with the zig wrappers and the headers that `tests/run macos` puts in build/macos.
get_filename_component(folder ${CMAKE_CURRENT_LIST_DIR}/../../../build/macos ABSOLUTE)

set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_CXX_COMPILER ${folder}/c++)
set(CMAKE_AR ${folder}/ar CACHE FILEPATH "")
set(CMAKE_RANLIB ${folder}/ranlib CACHE FILEPATH "")
set(CMAKE_INSTALL_NAME_TOOL true)
set(CMAKE_PREFIX_PATH ${folder}/prefix)

# Debian's own package files would put /usr/include on the path.
foreach(package CLI11 fmt nlohmann_json)
  set(${package}_DIR ${CMAKE_CURRENT_LIST_DIR}/packages)
endforeach()
