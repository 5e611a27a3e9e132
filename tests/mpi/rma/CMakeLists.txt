sluice_unit_test(rma_map SOURCES map_test.c map_fuzz.c ../datatype/type_map.c LIBRARIES sluice_mpi)
sluice_mpi_test(rma_test SOURCES atomics_test.c errors_test.c locks_test.c memory_test.c
                                 transfer_test.c windows.c
                RANKS 3 TCP_RANKS 3 BOTH_ABIS THREADED)
add_test(NAME rma_test.1 COMMAND rma_test)
