sluice_unit_test(p2p_match SOURCES match_test.c ${PROJECT_SOURCE_DIR}/src/mpi/p2p/match.c
                 LIBRARIES sluice_base)
sluice_mpi_test(p2p_transfer SOURCES transfer_test.c RANKS 1 2 3 TCP_RANKS 3 BOTH_ABIS)
sluice_mpi_test(p2p_request SOURCES request_test.c buffers_test.c RANKS 1 2 TCP_RANKS 2 BOTH_ABIS)
sluice_mpi_test(p2p_tasks SOURCES generalized_test.c partitioned_test.c RANKS 1 3 TCP_RANKS 2
                BOTH_ABIS)
sluice_mpi_test(p2p_stall SOURCES stall_test.c RANKS 3 TCP_RANKS 3 ENVIRONMENT SLUICE_BUDGET=1M)
sluice_mpi_test(p2p_traffic SOURCES traffic_test.c RANKS 2 14 TCP_RANKS 2 14)
sluice_mpi_test(p2p_traffic_poor SOURCES traffic_test.c RANKS 5 ENVIRONMENT SLUICE_BUDGET=64K)
sluice_mpi_test(p2p_traffic_static SOURCES traffic_test.c RANKS 2 14
                ENVIRONMENT SLUICE_CREDITS=static)
