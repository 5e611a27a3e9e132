target_sources(sluice_mpi PRIVATE agree.c calls.c revoke.c sweep.c watch.c)
