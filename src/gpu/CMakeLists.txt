add_layer(gpu
  USES text os model
  SOURCES
    agent_values.cpp
    driver_files.cpp
    job_report.cpp
    nvidia_smi.cpp
    probe_output.cpp
)
