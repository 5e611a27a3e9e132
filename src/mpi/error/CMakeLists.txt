target_sources(sluice_mpi PRIVATE added.c codes.c errhandler.c failure.c)
