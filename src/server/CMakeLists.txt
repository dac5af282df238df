add_layer(server
  USES text os config model net html history refresh views
  SOURCES
    availability_page.cpp
    site.cpp
)
