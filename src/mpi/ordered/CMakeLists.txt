target_sources(sluice_mpi PRIVATE ordered.c)
