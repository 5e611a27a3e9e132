target_sources(sluice_mpi PRIVATE access.c active.c attached.c create.c hints.c holding.c lock.c map.c memory.c
                                  origin.c passive.c protocol.c target.c update.c window.c)
