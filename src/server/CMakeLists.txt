add_layer(server
  USES text os config model scheduler net html history refresh views web
  SOURCES
    availability_page.cpp
    fit_panel.cpp
    frame.cpp
    menu_html.cpp
    shared_answers.cpp
    site.cpp
    summary_page.cpp
    week.cpp
)
embed_files(server FILES availability.css summary.css)
