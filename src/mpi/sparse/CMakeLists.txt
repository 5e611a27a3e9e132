target_sources(sluice_mpi PRIVATE census.c exchange.c folder.c gather.c index_set.c plan.c shape.c
                                  shortcut.c sparse.c team.c)
