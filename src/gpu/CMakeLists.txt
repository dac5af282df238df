add_layer(gpu
  USES text model
  SOURCES
    agent_values.cpp
    job_report.cpp
    nvidia_smi.cpp
)
