target_sources(sluice_mpi PRIVATE acquaintance.c bridge.c create.c dup.c free.c from_groups.c
                                  group_code.c hardware.c hints.c meeting.c split.c split_type.c)
target_link_libraries(sluice_mpi PRIVATE PkgConfig::SODIUM ${CMAKE_DL_LIBS})
