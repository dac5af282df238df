add_library(fmt::fmt-header-only INTERFACE IMPORTED)
target_include_directories(fmt::fmt-header-only INTERFACE ${CMAKE_BINARY_DIR}/prefix/include)
target_compile_definitions(fmt::fmt-header-only INTERFACE FMT_HEADER_ONLY)
