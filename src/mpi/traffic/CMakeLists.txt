target_sources(sluice_mpi PRIVATE gather.c recording.c sampler.c)
target_link_libraries(sluice_mpi PUBLIC sluice_report)
