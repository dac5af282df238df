add_layer(html
  USES text
  SOURCES
    chart.cpp
    page.cpp
)
embed_files(html FILES page.css)
