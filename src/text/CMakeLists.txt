add_layer(text
  SOURCES
    json.cpp
    lists.cpp
    log_text.cpp
    numbers.cpp
    quote.cpp
    strings.cpp
    time.cpp
    unicode.cpp
)
target_link_libraries(text
  PUBLIC fmt::fmt-header-only nlohmann_json::nlohmann_json
  PRIVATE utf8proc::utf8proc)
