target_sources(sluice_mpi PRIVATE receive.c send.c transfer.c)
