target_sources(sluice_sim PRIVATE building.c calls.c collectives.c goal.c pairs.c schedules.c trace.c)
# For the library's schedules.
target_link_libraries(sluice_sim PUBLIC sluice_mpi)

if(SLUICE_HAS_OTF2)
    target_sources(sluice_sim PRIVATE otf2/archive.c otf2/definitions.c otf2/events.c)
    target_include_directories(sluice_sim SYSTEM PRIVATE ${OTF2_INCLUDE_DIRS})
    target_link_libraries(sluice_sim PRIVATE ${OTF2_LIBRARY})
else()
    target_sources(sluice_sim PRIVATE otf2/absent.c)
endif()
