# Finds the libraries, each as an imported target.
#
# An installed binary has to survive an upgrade of these packages. So each is used through its
# headers where it can be, and otherwise linked statically where the package has an archive. The
# packages' own CMake files name the shared libraries, which is why cmake/ has three Find modules.

if(APPLE AND NOT CMAKE_PREFIX_PATH)
  list(APPEND CMAKE_PREFIX_PATH /opt/homebrew /usr/local)
endif()
list(PREPEND CMAKE_FIND_LIBRARY_SUFFIXES .a)

find_package(Threads REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(utf8proc MODULE REQUIRED)

if(CLUSTER_STATUS_EXTRAS)
  find_package(SQLite3 MODULE REQUIRED)
  find_package(hiredis MODULE REQUIRED)
  find_package(httplib MODULE REQUIRED)
endif()

# The binary finds a shared library where the build did. CMake would leave out a folder that lies
# inside the project, such as an environment under build/.
foreach(library ${utf8proc_LIBRARY} ${hiredis_LIBRARY} ${SQLite3_LIBRARY})
  cmake_path(GET library PARENT_PATH folder)
  if(NOT library MATCHES "\\.(a|tbd)$" AND NOT folder IN_LIST CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES)
    list(APPEND CMAKE_INSTALL_RPATH ${folder})
  endif()
endforeach()
list(REMOVE_DUPLICATES CMAKE_INSTALL_RPATH)
