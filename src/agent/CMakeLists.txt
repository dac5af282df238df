add_layer(agent
  USES text os model scheduler net gpu
  SOURCES
    agent.cpp
    agent_config.cpp
    card_holders.cpp
    gpu_sampler.cpp
    metrics.cpp
    sample_json.cpp
    sampler.cpp
)
