sluice_unit_test(group_test SOURCES group_test.c LIBRARIES sluice_mpi)
sluice_mpi_test(comm_test SOURCES comm_test.c RANKS 1 6 BOTH_ABIS)
sluice_mpi_test(constructors_test RANKS 7 TCP_RANKS 4 BOTH_ABIS
    SOURCES support.c dup_cases.c graph_cases.c grid_cases.c hardware_cases.c intercomm_cases.c)
