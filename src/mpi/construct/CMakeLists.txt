target_sources(sluice_mpi PRIVATE bridge.c create.c dup.c from_groups.c hardware.c meeting.c split.c
                                  split_type.c)
target_link_libraries(sluice_mpi PRIVATE PkgConfig::SODIUM ${CMAKE_DL_LIBS})
