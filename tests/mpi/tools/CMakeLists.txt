sluice_mpi_test(tools SOURCES tools_test.c catalogue_test.c events_test.c variables_test.c
                RANKS 2 TCP_RANKS 2 BOTH_ABIS THREADED
                ENVIRONMENT SLUICE_BUDGET=2M SLUICE_BUDGET_CEILING=100M
                            TOOLS_PAGE=${PROJECT_SOURCE_DIR}/docs/tools.md)
