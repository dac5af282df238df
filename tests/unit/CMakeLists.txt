find_package(Catch2 REQUIRED)

add_executable(unit-tests
  main.cpp
  captures_test.cpp
  cards_test.cpp
  catalogue_test.cpp
  config_test.cpp
  error_line_test.cpp
  error_reader_test.cpp
  fit_test.cpp
  glance_test.cpp
  history_test.cpp
  job_tools_test.cpp
  laptop_life_test.cpp
  log_text_test.cpp
  lsf_test.cpp
  menu_stream_test.cpp
  mining_test.cpp
  model_test.cpp
  os_test.cpp
  own_jobs_test.cpp
  pages_test.cpp
  pbs_test.cpp
  queue_test.cpp
  refresh_test.cpp
  sbatch_test.cpp
  sign_in_test.cpp
  slow_site_test.cpp
  slurm_test.cpp
  sweeps_test.cpp
  text_test.cpp
  wait_forecast_test.cpp
  waiting_test.cpp
  watch_test.cpp
  support/fake_clock.cpp
  support/fake_transport.cpp
  support/simulation.cpp
)
target_link_libraries(unit-tests PRIVATE heatmap mining refresh server slurm pbs lsf scheduler_registry Catch2::Catch2)
# Tests may also reach the headers that a layer keeps to itself.
target_include_directories(unit-tests PRIVATE . ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(unit-tests PRIVATE PROJECT_DIR="${PROJECT_SOURCE_DIR}")
target_compile_options(unit-tests PRIVATE -O0)
set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

list(APPEND CMAKE_MODULE_PATH ${Catch2_DIR})
include(Catch)
catch_discover_tests(unit-tests)
