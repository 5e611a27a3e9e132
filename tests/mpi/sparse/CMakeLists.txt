sluice_unit_test(shape_test SOURCES shape_test.c LIBRARIES sluice_mpi)
sluice_mpi_test(extensions_test SOURCES sparse_test.c sparse_rules_test.c ordered_test.c
                RANKS 5 TCP_RANKS 3 BOTH_ABIS)
add_test(NAME extensions_test.17 COMMAND mpiexec -n 17 $<TARGET_FILE:extensions_test>
                                         every_rank_count_and_shape_gives_the_plain_answer)
add_test(NAME extensions_test.reproducible
         COMMAND mpiexec -n 6 -genv SLUICE_REPRODUCIBLE 1 $<TARGET_FILE:extensions_test>
                 only_the_degrees_change_the_bits)
set_tests_properties(extensions_test.17 extensions_test.reproducible PROPERTIES TIMEOUT 300)
