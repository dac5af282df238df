add_layer(refresh
  USES text os config model scheduler ssh net history gpu views notify
  SOURCES
    answers.cpp
    assemble.cpp
    cache.cpp
    cache_format.cpp
    caller.cpp
    clusters.cpp
    dashboard.cpp
    error_reader.cpp
    file_cache.cpp
    fit_search.cpp
    freshness.cpp
    gather.cpp
    job_files.cpp
    job_logs.cpp
    job_lookup.cpp
    job_watch.cpp
    mock.cpp
    monitor.cpp
    published_answers.cpp
    publisher.cpp
    queue_insight.cpp
    reading.cpp
    recording.cpp
    refresher.cpp
    schedule.cpp
    scheduler_choice.cpp
    sign_ins.cpp
    ssh_transport.cpp
    state.cpp
    system_language.cpp
    tunnelblick.cpp
    vpn_control.cpp
)
target_link_libraries(refresh PRIVATE scheduler_registry)

file(GLOB demo_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/demo/*)
embed_files(refresh FILES remote/gpu_reports.sh TABLE kDemoFiles ${demo_files})
