add_layer(web
  USES text os config model net html history refresh
  SOURCES
    history_status.cpp
    query.cpp
)
