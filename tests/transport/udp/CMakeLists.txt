add_executable(udp_cases cases.c ../../support/job.c)
target_link_libraries(udp_cases PRIVATE mpi)
sluice_launch_test(udp_test)
