sluice_unit_test(datatype_random SOURCES random_test.c type_map.c LIBRARIES sluice_datatype)
sluice_unit_test(datatype_array SOURCES array_test.c LIBRARIES sluice_datatype)
sluice_unit_test(datatype_limits SOURCES limits_test.c LIBRARIES sluice_datatype)
sluice_mpi_test(datatype_calls SOURCES mpi_test.c RANKS 1 2 TCP_RANKS 2 BOTH_ABIS)
