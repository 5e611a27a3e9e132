target_sources(sluice_mpi PRIVATE agreement.c mismatch.c portion.c)
