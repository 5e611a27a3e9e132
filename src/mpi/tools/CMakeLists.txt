target_sources(sluice_mpi PRIVATE categories.c control.c enumeration.c events.c performance.c
                                  registration.c tools.c)
