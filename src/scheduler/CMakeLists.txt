add_layer(scheduler
  USES text os model
  SOURCES
    aliases.cpp
    asking.cpp
    capture.cpp
    command_table.cpp
    directives.cpp
    file_answers.cpp
    gpu_probe.cpp
    plain_flags.cpp
    query.cpp
    queue_nodes.cpp
    read_request.cpp
    scheduler.cpp
    script.cpp
    site_snapshot.cpp
    snapshot_parts.cpp
)
embed_files(scheduler
  FILES
    remote/files.sh
    remote/frame.sh
    remote/list_cards.sh
    remote/probe_nodes.sh
    remote/probe_one_node.sh
    remote/profile.sh
    remote/published.sh
    remote/read_file.sh
    remote/read_snapshot.sh
    remote/session.sh
)

# The one target that sees the schedulers themselves. Its users see only the interface.
add_library(scheduler_registry STATIC registry.cpp)
target_link_libraries(scheduler_registry PUBLIC scheduler PRIVATE slurm pbs lsf)
embed_files(scheduler_registry FILES remote/detect.sh)
