target_sources(sluice_mpi PRIVATE await.c)
