add_layer(net
  USES text os
  SOURCES
    redis_url.cpp
)

if(NOT CLUSTER_STATUS_EXTRAS)
  target_sources(net PRIVATE net_disabled.cpp)
  return()
endif()

target_sources(net PRIVATE http.cpp redis.cpp)
target_link_libraries(net PRIVATE hiredis::hiredis)

# http_library.h says why there are two ways.
if(httplib_LOADS_LIBRARIES AND CLUSTER_STATUS_STATIC_RUNTIME AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
  add_library(http-module MODULE http_library.cpp)
  target_include_directories(http-module PRIVATE ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(http-module PRIVATE httplib::httplib Threads::Threads)
  target_link_options(http-module PRIVATE -Wl,--no-undefined)

  set(module ${CMAKE_CURRENT_BINARY_DIR}/libhttp-module.so)
  add_dependencies(net http-module)
  target_sources(net PRIVATE http_library_loaded.cpp)
  target_link_libraries(net PRIVATE ${CMAKE_DL_LIBS})
  set_source_files_properties(http_library_loaded.cpp PROPERTIES
    COMPILE_DEFINITIONS CLUSTER_STATUS_HTTP_MODULE="${module}"
    OBJECT_DEPENDS ${module}
    SKIP_UNITY_BUILD_INCLUSION ON)
else()
  target_sources(net PRIVATE http_library.cpp http_library_linked.cpp)
  target_link_libraries(net PRIVATE httplib::httplib)
endif()
