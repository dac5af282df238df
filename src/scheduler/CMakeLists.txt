add_layer(scheduler
  USES text os model
  SOURCES
    capture.cpp
    file_answers.cpp
    query.cpp
    read_request.cpp
    scheduler.cpp
    script.cpp
)
embed_files(scheduler FILES remote/files.sh remote/frame.sh remote/read_file.sh)

# The one target that sees the schedulers themselves. Its users see only the interface.
add_library(scheduler_registry STATIC registry.cpp)
target_link_libraries(scheduler_registry PUBLIC scheduler PRIVATE slurm)
