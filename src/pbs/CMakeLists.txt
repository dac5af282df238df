add_layer(pbs
  USES text os model scheduler
  SOURCES
    anonymise.cpp
    job_states.cpp
    job_table.cpp
    job_tools.cpp
    jobs.cpp
    nodes.cpp
    pbs.cpp
    qsub_request.cpp
    qsub_resources.cpp
    queue_limits.cpp
    queues.cpp
    read_capture.cpp
    records.cpp
    reservations.cpp
    values.cpp
    vnodes.cpp
)
embed_files(pbs FILES remote/commands.sh remote/keep_wanted.awk remote/list_records.sh)
