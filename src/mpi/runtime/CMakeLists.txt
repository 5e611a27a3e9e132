target_sources(sluice_mpi PRIVATE runtime.c)
