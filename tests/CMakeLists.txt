if(CLUSTER_STATUS_TESTS)
  add_subdirectory(unit)

  add_executable(fill-history bench/fill_history.cpp)
  target_link_libraries(fill-history PRIVATE history)
endif()

if(CLUSTER_STATUS_FUZZ)
  function(add_fuzzer name source)
    add_executable(fuzz-${name} fuzz/${source}.cpp)
    target_include_directories(fuzz-${name} PRIVATE ${PROJECT_SOURCE_DIR}/src)
    target_link_libraries(fuzz-${name}
      PRIVATE agent mining slurm scheduler_registry views -fsanitize=fuzzer)
  endfunction()

  foreach(name nvidia config files)
    add_fuzzer(${name} ${name})
  endforeach()
  foreach(name slurm pbs lsf)
    add_fuzzer(${name} scheduler)
    target_compile_definitions(fuzz-${name} PRIVATE FUZZED_SCHEDULER="${name}")
  endforeach()
endif()
