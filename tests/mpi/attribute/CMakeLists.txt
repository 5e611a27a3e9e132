sluice_mpi_test(attributes SOURCES attribute_test.c info_test.c RANKS 2 BOTH_ABIS)
