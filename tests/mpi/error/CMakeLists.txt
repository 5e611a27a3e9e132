sluice_mpi_test(errhandler SOURCES errhandler_test.c RANKS 2 BOTH_ABIS)

add_executable(fatal fatal.c)
target_link_libraries(fatal PRIVATE mpi)
add_test(NAME fatal COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/fatal_test.sh $<TARGET_FILE:mpiexec>
                            $<TARGET_FILE:fatal>)
set_tests_properties(fatal PROPERTIES TIMEOUT 300)
