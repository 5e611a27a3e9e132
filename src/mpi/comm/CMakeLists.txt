target_sources(sluice_mpi PRIVATE attribute.c comm.c create.c group.c group_algebra.c)
