add_layer(dcgm
  USES text os scheduler gpu views
  SOURCES
    delivery.cpp
    hook_state.cpp
    hooks.cpp
    job_statistics.cpp
    reports.cpp
)
