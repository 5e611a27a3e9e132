target_sources(sluice_mpi PRIVATE runtime.c session.c world.c)
