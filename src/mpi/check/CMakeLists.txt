target_sources(sluice_mpi PRIVATE agreement.c leaks.c mismatch.c portion.c)
