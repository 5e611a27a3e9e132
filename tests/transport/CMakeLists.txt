sluice_unit_test(transport_cpus SOURCES cpus_test.c LIBRARIES sluice_transport)
sluice_unit_test(transport_frame SOURCES frame_test.c frame_reader_fuzz.c
                 LIBRARIES sluice_transport)

add_executable(transport_rings rings_test.c)
target_link_libraries(transport_rings PRIVATE sluice_transport)
add_test(NAME transport_rings COMMAND mpiexec --timeout 100 -n 12 $<TARGET_FILE:transport_rings>)

add_executable(transport_trays trays_test.c)
target_link_libraries(transport_trays PRIVATE sluice_transport)
add_test(NAME transport_trays COMMAND mpiexec --timeout 100 -n 2 $<TARGET_FILE:transport_trays>)

add_subdirectory(tcp)
add_subdirectory(fabric)
add_subdirectory(udp)
