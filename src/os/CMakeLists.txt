add_layer(os
  USES text
  SOURCES
    accounts.cpp
    bell.cpp
    clock.cpp
    files.cpp
    lock.cpp
    proc.cpp
    process.cpp
    relay.cpp
    spawn.cpp
    system.cpp
    terminal.cpp
)
target_link_libraries(os PUBLIC Threads::Threads)
