sluice_mpi_test(file_test RANKS 1 4 TCP_RANKS 3 BOTH_ABIS
                SOURCES calls_test.c failures_test.c overlap_test.c random_test.c scratch.c)

sluice_mpi_test(small_disk SOURCES small_disk.c scratch.c)
add_test(NAME small_disk_test
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/small_disk_test.sh
                 $<TARGET_FILE:mpiexec> -n 3 $<TARGET_FILE:small_disk>)
set_tests_properties(small_disk_test PROPERTIES TIMEOUT 300 SKIP_RETURN_CODE 77)
