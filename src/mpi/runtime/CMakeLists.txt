target_sources(sluice_mpi PRIVATE leaks.c runtime.c session.c stalled.c world.c)
