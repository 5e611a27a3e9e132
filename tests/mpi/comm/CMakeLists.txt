sluice_unit_test(group_test SOURCES group_test.c LIBRARIES sluice_mpi)
sluice_mpi_test(comm_test SOURCES comm_test.c RANKS 1 6 BOTH_ABIS)
