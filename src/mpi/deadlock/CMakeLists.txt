target_sources(sluice_mpi PRIVATE deadlock.c inquiry.c mail.c report.c standing.c testimony.c
                                  threads.c witness.c)
