target_sources(sluice_mpi PRIVATE cart.c dims.c dist_graph.c edge_ends.c graph.c)
