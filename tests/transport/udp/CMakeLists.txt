add_executable(udp_cases cases.c)
target_link_libraries(udp_cases PRIVATE job_mpi)
sluice_launch_test(udp_test)
