target_sources(sluice_mpi PRIVATE attribute.c comm.c create.c group.c group_algebra.c
               bridge.c group_code.c split.c topology.c hints.c)
