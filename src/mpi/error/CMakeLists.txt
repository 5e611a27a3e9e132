target_sources(sluice_mpi PRIVATE codes.c errhandler.c)
