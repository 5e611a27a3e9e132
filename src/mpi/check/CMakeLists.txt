target_sources(sluice_mpi PRIVATE mismatch.c)
