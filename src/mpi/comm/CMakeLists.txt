target_sources(sluice_mpi PRIVATE acquaintance.c attribute.c comm.c group.c group_algebra.c
                                  group_code.c hints.c session.c topology.c)
