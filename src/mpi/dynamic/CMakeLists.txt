target_sources(sluice_mpi PRIVATE
    children.c connect.c dial.c line.c names.c port.c soft.c spawn.c)
