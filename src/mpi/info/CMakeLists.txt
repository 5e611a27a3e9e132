target_sources(sluice_mpi PRIVATE info.c info_calls.c launch.c memory_kinds.c)
