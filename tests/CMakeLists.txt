if(CLUSTER_STATUS_TESTS)
  add_subdirectory(unit)

  add_executable(fill-history bench/fill_history.cpp)
  target_link_libraries(fill-history PRIVATE history)
endif()

if(CLUSTER_STATUS_FUZZ)
  foreach(name slurm nvidia config files)
    add_executable(fuzz-${name} fuzz/${name}.cpp)
    target_include_directories(fuzz-${name} PRIVATE ${PROJECT_SOURCE_DIR}/src)
    target_link_libraries(fuzz-${name} PRIVATE agent mining slurm views -fsanitize=fuzzer)
  endforeach()
endif()
