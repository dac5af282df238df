add_layer(ssh
  USES text os config model scheduler
  SOURCES
    credentials.cpp
    faults.cpp
    jump_hosts.cpp
    link.cpp
    options.cpp
    trace.cpp
)
