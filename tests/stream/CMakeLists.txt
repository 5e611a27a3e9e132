sluice_mpi_test(stream_public SOURCES public_test.c RANKS 1 3 TCP_RANKS 3
                ENVIRONMENT SLUICE_BUDGET=1M BOTH_ABIS)
sluice_mpi_test(stream_agent SOURCES agent_test.c RANKS 2 TCP_RANKS 2 THREADED)
sluice_mpi_test(stream_crowd SOURCES crowd_test.c RANKS 12)
sluice_mpi_test(stream_threads SOURCES threads_test.c RANKS 1 2 TCP_RANKS 2 THREADED)
add_test(NAME streams_example COMMAND mpiexec --timeout 60 -n 3 $<TARGET_FILE:streams>)
sluice_mpi_test(stream_soak RANKS 3 TCP_RANKS 2 THREADED
                SOURCES soak/buffers.c soak/chance.c soak/collectives.c soak/files.c soak/messages.c
                        soak/soak_test.c soak/watch.c soak/windows.c)

add_executable(stream_recall recall_test.c)
target_link_libraries(stream_recall PRIVATE sluice_mpi)
add_dependencies(threaded_tests stream_recall)
foreach(transport shm tcp)
    add_test(NAME stream_recall.${transport}
             COMMAND mpiexec --timeout 100 -n 3 $<TARGET_FILE:stream_recall>)
    set_tests_properties(stream_recall.${transport} PROPERTIES
                         LABELS threaded ENVIRONMENT SLUICE_TRANSPORT=${transport})
endforeach()

sluice_unit_test(seat_test SOURCES seat_test.c LIBRARIES sluice_stream)
add_executable(offload_scenario offload_scenario.c)
target_link_libraries(offload_scenario PRIVATE job_mpi Threads::Threads m)
sluice_launch_test(offload_test)
set_tests_properties(offload_test PROPERTIES RESOURCE_LOCK binding)
