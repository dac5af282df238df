# The layers, from the ground up. docs/architecture.md says what each holds.
add_subdirectory(text)
add_subdirectory(os)
add_subdirectory(config)

add_subdirectory(model)

add_subdirectory(scheduler)
add_subdirectory(slurm)
add_subdirectory(pbs)
add_subdirectory(lsf)

add_subdirectory(ssh)
add_subdirectory(net)
add_subdirectory(html)
add_subdirectory(history)
add_subdirectory(gpu)

add_subdirectory(views)
add_subdirectory(notify)
add_subdirectory(refresh)
add_subdirectory(doctor)
add_subdirectory(web)

add_subdirectory(agent)
add_subdirectory(dcgm)
add_subdirectory(heatmap)
add_subdirectory(mining)
add_subdirectory(server)

add_subdirectory(commands)

add_executable(cluster-status main.cpp)
target_link_libraries(cluster-status PRIVATE commands)
# install.sh copies the built binary, whose run path would otherwise end in an empty entry, which
# means the current folder.
set_target_properties(cluster-status PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
  BUILD_WITH_INSTALL_RPATH ON
  INSTALL_RPATH_USE_LINK_PATH ON)

if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  target_link_options(cluster-status PRIVATE -Wl,--gc-sections -Wl,--as-needed)
  if(CLUSTER_STATUS_STATIC_RUNTIME)
    include(CheckLinkerFlag)
    check_linker_flag(CXX "-static-libstdc++;-static-libgcc" HAVE_STATIC_RUNTIME)
    if(HAVE_STATIC_RUNTIME)
      target_link_options(cluster-status PRIVATE -static-libstdc++ -static-libgcc)
    endif()
  endif()
endif()
