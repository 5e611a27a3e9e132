add_library(sluice_transport STATIC deliver.c shm/bell.c shm/cpus.c shm/receive.c shm/segment.c shm/send.c
                                    shm/share.c shm/shm.c)
target_link_libraries(sluice_transport PUBLIC sluice_boot sluice_base)
add_subdirectory(fabric)
