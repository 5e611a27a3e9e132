pkg_check_modules(SODIUM REQUIRED IMPORTED_TARGET GLOBAL libsodium)

add_library(sluice_transport STATIC
    address.c beside.c deliver.c frame.c loss.c network.c outsider.c sleep.c transport.c
    shm/bell.c shm/cpus.c shm/distance.c shm/presence.c shm/receive.c shm/region.c shm/segment.c
    shm/send.c shm/share.c shm/shm.c shm/tray.c
    tcp/connection.c tcp/dial.c tcp/handshake.c tcp/receive.c tcp/send.c tcp/socket.c
    tcp/port_name.c tcp/tcp.c tcp/wire.c
    udp/cast.c udp/channel.c udp/deliver.c udp/group.c udp/output.c udp/receive.c udp/seal.c
    udp/send.c udp/socket.c udp/udp.c udp/watch.c)
target_link_libraries(sluice_transport PUBLIC sluice_boot sluice_policy sluice_base PRIVATE PkgConfig::SODIUM)
add_subdirectory(fabric)
