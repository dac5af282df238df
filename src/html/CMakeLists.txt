add_layer(html
  USES text
  SOURCES
    chart.cpp
    form.cpp
    page.cpp
    parts.cpp
)
embed_files(html FILES chart.css form.css frame.css page.css page.js parts.css)
