if(NOT SLUICE_FABRIC OR NOT LIBFABRIC_FOUND)
    return()
endif()

sluice_unit_test(fabric_frame SOURCES frame_test.c frame_fuzz.c LIBRARIES sluice_transport)

add_executable(fabric_traffic traffic_test.c strict.c)
target_include_directories(fabric_traffic SYSTEM PRIVATE ${LIBFABRIC_INCLUDE_DIRS})
target_link_libraries(fabric_traffic PRIVATE sluice_transport)

# Providers take the first interface that they find, unless told otherwise.
set(loopback FI_TCP_IFACE=lo FI_UDP_IFACE=lo FI_NET_IFACE=lo FI_SOCKETS_IFACE=lo)
# With its default of 128, ofi_rxd overflows a socket's buffer, and waits seconds to resend.
set(window FI_OFI_RXD_MAX_UNACKED=16)

# fabric_test(NAME PROVIDER RANKS PROGRAM [ARGUMENT]): a job that has libfabric as its transport.
function(fabric_test name provider ranks program)
    add_test(NAME fabric_${name}
             COMMAND mpiexec --timeout 100 -n ${ranks} $<TARGET_FILE:${program}> ${ARGN})
    set_tests_properties(fabric_${name} PROPERTIES
                         ENVIRONMENT "SLUICE_TRANSPORT=fabric;FI_PROVIDER=${provider};${loopback};${window}")
endfunction()

foreach(provider tcp udp shm)
    fabric_test(traffic_${provider} ${provider} 3 fabric_traffic)
endforeach()
fabric_test(strict tcp 3 fabric_traffic strict)
fabric_test(litter tcp 2 fabric_traffic litter)

fabric_test(failed_read tcp 2 fabric_traffic revoke)
set_tests_properties(fabric_failed_read PROPERTIES
                     PASS_REGULAR_EXPRESSION "lost rank 0 on .*: a transfer through libfabric's tcp.* failed")
fabric_test(no_provider absent 1 fabric_traffic)
set_tests_properties(fabric_no_provider PROPERTIES
                     PASS_REGULAR_EXPRESSION "libfabric has no provider .* FI_PROVIDER=absent")

sluice_mpi_test(fabric_away SOURCES away_test.c)
fabric_test(away udp 7 fabric_away)

fabric_test(p2p_transfer tcp 2 p2p_transfer)
fabric_test(p2p_request tcp 2 p2p_request)
fabric_test(streams tcp 3 stream_public)
fabric_test(agent tcp 2 stream_agent)
fabric_test(recall tcp 3 stream_recall)
fabric_test(threads tcp 2 stream_threads)
fabric_test(collectives tcp 2 collectives_test)

sluice_launch_test(lifeline_test)
