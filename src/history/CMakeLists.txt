add_layer(history
  USES text os model
  SOURCES
    availability_spans.cpp
    cluster_rows.cpp
    demo.cpp
    gpu_samples.cpp
    job_reader.cpp
    job_writer.cpp
    migration.cpp
    observation.cpp
    records.cpp
    retention.cpp
    store.cpp
    trace_reader.cpp
)
embed_files(history FILES schema/version_1.sql schema/version_2.sql schema/version_3.sql)

if(CLUSTER_STATUS_EXTRAS)
  target_sources(history PRIVATE database.cpp)
  target_link_libraries(history PRIVATE SQLite::SQLite3 ${CMAKE_DL_LIBS})
else()
  target_sources(history PRIVATE database_disabled.cpp)
endif()
