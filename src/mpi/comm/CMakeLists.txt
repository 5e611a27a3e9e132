target_sources(sluice_mpi PRIVATE attribute.c comm.c group.c group_algebra.c health.c revocations.c
                                  session.c topology.c)
