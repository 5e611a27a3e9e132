sluice_unit_test(coll_algorithms_test SOURCES algorithms_test.c model.c slow_network.c
                 LIBRARIES sluice_mpi)
sluice_mpi_test(collectives_test SOURCES collectives_test.c model.c trial.c RANKS 2 13 TCP_RANKS 5)
sluice_mpi_test(coll_boards_test SOURCES boards_test.c model.c trial.c RANKS 2 5)
