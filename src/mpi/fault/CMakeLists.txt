target_sources(sluice_mpi PRIVATE agree.c calls.c health.c revoke.c sweep.c watch.c)
