sluice_mpi_test(environment SOURCES environment_test.c RANKS 1 BOTH_ABIS
                ENVIRONMENT ASAN_OPTIONS=allocator_may_return_null=1)
