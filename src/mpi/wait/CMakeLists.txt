target_sources(sluice_mpi PRIVATE await.c request_needs.c)
