add_layer(heatmap
  USES text os config model scheduler net html history refresh web
  SOURCES
    card_matcher.cpp
    exporters.cpp
    heat_map.cpp
    idle_cards.cpp
    legend.cpp
    map_panels.cpp
    one_at_a_time.cpp
    parameters.cpp
    picture.cpp
    prometheus.cpp
    prometheus_client.cpp
    rrd.cpp
    search.cpp
    served_map.cpp
    square_painter.cpp
    squares.cpp
    trays.cpp
    user_tags.cpp
)
embed_files(heatmap FILES map.css map_page.css)
