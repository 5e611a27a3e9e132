target_sources(sluice_mpi PRIVATE blame.c)
