target_sources(sluice_mpi PRIVATE info.c)
