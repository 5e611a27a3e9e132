target_sources(sluice_mpi PRIVATE convoy.c recording.c reporting.c sampler.c)
target_link_libraries(sluice_mpi PUBLIC sluice_report)
