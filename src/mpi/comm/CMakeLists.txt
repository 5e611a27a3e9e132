target_sources(sluice_mpi PRIVATE
    acquaintance.c attribute.c bridge.c cart.c comm.c create.c dims.c dist_graph.c dup.c edge_ends.c
    from_groups.c graph.c group.c group_algebra.c group_code.c hardware.c hints.c meeting.c
    split.c split_type.c topology.c)
target_link_libraries(sluice_mpi PRIVATE PkgConfig::SODIUM ${CMAKE_DL_LIBS})
