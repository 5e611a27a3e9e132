target_sources(sluice_mpi PRIVATE phase.c)
