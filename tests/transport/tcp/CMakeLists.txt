sluice_unit_test(tcp_wire SOURCES wire_test.c wire_fuzz.c LIBRARIES sluice_transport)

add_executable(talker talker.c)
target_link_libraries(talker PRIVATE job_mpi)
sluice_launch_test(strangers_test)
sluice_launch_test(network_test)
