sluice_mpi_test(threads_mix SOURCES mix_test.c RANKS 3 TCP_RANKS 2 THREADED)
