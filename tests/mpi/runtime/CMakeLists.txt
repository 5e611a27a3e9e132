add_executable(scenario scenario.c ../../support/job.c)
target_link_libraries(scenario PRIVATE mpi m)
add_executable(without_membarrier without_membarrier.c)
sluice_launch_test(runtime_test)
