add_layer(doctor
  USES text os config model notify refresh
  SOURCES
    checks.cpp
    cluster_checks.cpp
    front_end_checks.cpp
)
