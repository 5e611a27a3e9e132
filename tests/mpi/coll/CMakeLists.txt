sluice_unit_test(coll_algorithms_test SOURCES algorithms_test.c model.c slow_network.c
                 ${PROJECT_SOURCE_DIR}/src/mpi/coll/run.c LIBRARIES sluice_mpi)
# Its interpreter of schedules talks to slow_network.c.
target_compile_definitions(coll_algorithms_test PRIVATE
                           sl_batch_send=slow_send sl_batch_receive=slow_receive)
sluice_mpi_test(collectives_test SOURCES collectives_test.c groups_test.c requests_test.c model.c
                trial.c RANKS 2 13 TCP_RANKS 5)
sluice_mpi_test(coll_boards_test SOURCES boards_test.c model.c trial.c RANKS 2 5)
sluice_mpi_test(coll_roomy_test SOURCES roomy_test.c model.c trial.c RANKS 5)
set_target_properties(coll_roomy_test PROPERTIES ENABLE_EXPORTS ON)
sluice_mpi_test(coll_reproducible SOURCES reproducible_test.c model.c trial.c RANKS 7 TCP_RANKS 6
                ENVIRONMENT SLUICE_REPRODUCIBLE=1)

add_executable(sum_order sum_order.c)
target_link_libraries(sum_order PRIVATE mpi)
sluice_launch_test(tuning_test)
set_tests_properties(tuning_test PROPERTIES RUN_SERIAL ON)
