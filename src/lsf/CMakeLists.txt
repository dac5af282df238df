add_layer(lsf
  USES text os model scheduler
  SOURCES
    anonymise.cpp
    bsub_request.cpp
    bsub_shape.cpp
    gpu_names.cpp
    hosts.cpp
    job_records.cpp
    job_rows.cpp
    job_states.cpp
    job_tools.cpp
    jobs.cpp
    lsf.cpp
    queues.cpp
    table.cpp
    times.cpp
)
embed_files(lsf FILES remote/commands.sh)
