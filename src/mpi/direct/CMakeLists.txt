target_sources(sluice_mpi PRIVATE board.c move.c reduce.c)
