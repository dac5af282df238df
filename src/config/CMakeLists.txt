add_layer(config
  USES text os
  SOURCES
    config.cpp
    front_ends.cpp
    setting_table.cpp
    setting_value.cpp
    settings.cpp
    shell_file.cpp
    shell_value.cpp
    typed_time.cpp
)
