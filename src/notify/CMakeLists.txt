add_layer(notify
  USES text os config model views
  SOURCES
    desktop.cpp
    notify.cpp
)
