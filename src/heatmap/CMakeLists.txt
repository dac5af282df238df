add_layer(heatmap
  USES text os config model scheduler net html history refresh
  SOURCES
    card_matcher.cpp
    exporters.cpp
    heat_map.cpp
    legend.cpp
    painter.cpp
    parameters.cpp
    prometheus.cpp
    prometheus_client.cpp
    rrd.cpp
    squares.cpp
)
embed_files(heatmap FILES map.css)
