add_library(sluice_stream STATIC
    agent.c agent_thread.c chore.c engine.c flow.c offload.c outbox.c owner.c prompt.c
    public_send.c public_receive.c seat.c summons.c vote.c yield.c)
target_include_directories(sluice_stream PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(sluice_stream PUBLIC sluice_transport sluice_policy)
