pkg_check_modules(SODIUM REQUIRED IMPORTED_TARGET GLOBAL libsodium)

add_library(sluice_transport STATIC
    beside.c deliver.c loss.c network.c outsider.c sleep.c transport.c
    shm/bell.c shm/cpus.c shm/presence.c shm/receive.c shm/region.c shm/segment.c shm/send.c
    shm/share.c shm/shm.c
    tcp/address.c tcp/connection.c tcp/dial.c tcp/handshake.c tcp/receive.c tcp/send.c tcp/socket.c
    tcp/port_name.c tcp/tcp.c tcp/wire.c)
target_link_libraries(sluice_transport PUBLIC sluice_boot sluice_base PRIVATE PkgConfig::SODIUM)
add_subdirectory(fabric)
