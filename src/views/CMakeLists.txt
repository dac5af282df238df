add_layer(views
  USES text model scheduler gpu
  SOURCES
    catalogue.cpp
    cluster_text.cpp
    document.cpp
    fit_answer.cpp
    fit_json.cpp
    fit_options.cpp
    fit_reasons.cpp
    gpu_report.cpp
    job_json.cpp
    job_text.cpp
    jobs.cpp
    menu.cpp
    menu_jobs.cpp
    menu_layout.cpp
    menu_partitions.cpp
    menu_stream.cpp
    menu_writer.cpp
    swiftbar.cpp
    terminal.cpp
    tone.cpp
    translator.cpp
)
precompile_library_headers(views <nlohmann/json.hpp>)
