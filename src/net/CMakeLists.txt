add_layer(net
  USES text os
  SOURCES
    redis_url.cpp
)

if(CLUSTER_STATUS_EXTRAS)
  target_sources(net PRIVATE http.cpp redis.cpp)
  target_link_libraries(net PRIVATE hiredis::hiredis httplib::httplib)
else()
  target_sources(net PRIVATE net_disabled.cpp)
endif()
