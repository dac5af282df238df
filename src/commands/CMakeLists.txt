add_layer(commands
  USES text os config model scheduler history gpu net views notify refresh doctor web agent dcgm heatmap mining server
  SOURCES
    agent.cpp
    analyze.cpp
    cancel.cpp
    capture.cpp
    command.cpp
    dcgm.cpp
    doctor.cpp
    export.cpp
    fit.cpp
    follow_log.cpp
    heatmap.cpp
    help.cpp
    jobs.cpp
    login.cpp
    logs.cpp
    loops.cpp
    modes.cpp
    output.cpp
    own_jobs.cpp
    publish.cpp
    record.cpp
    run.cpp
    serve.cpp
    waits.cpp
    watch_errands.cpp
    who.cpp
    window.cpp
)
target_link_libraries(commands PRIVATE CLI11::CLI11 scheduler_registry)
target_compile_definitions(commands PRIVATE CLUSTER_STATUS_VERSION="${PROJECT_VERSION}")
precompile_library_headers(commands <CLI/CLI.hpp> <nlohmann/json.hpp>)
