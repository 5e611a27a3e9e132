target_sources(sluice_mpi PRIVATE environment.c)
