target_sources(sluice_sim PRIVATE courier.c matching.c outcome.c player.c replay.c tcp.c)
target_link_libraries(sluice_sim PUBLIC sluice_model PRIVATE sluice_launch)
