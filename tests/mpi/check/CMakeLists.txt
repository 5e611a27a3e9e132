sluice_mpi_test(mismatch_test SOURCES mismatch_test.c RANKS 2 5 TCP_RANKS 4)
add_test(NAME mismatch_test.checked COMMAND mpiexec -n 4 $<TARGET_FILE:mismatch_test>)
set_tests_properties(mismatch_test.checked PROPERTIES
                     TIMEOUT 300 ENVIRONMENT SLUICE_CHECK=1 FAIL_REGULAR_EXPRESSION leaked)

foreach(library mpi mpi_abi)
    add_executable(subject_${library} subject.c)
    target_link_libraries(subject_${library} PRIVATE ${library} Threads::Threads)
endforeach()
sluice_launch_test(watching_test)
