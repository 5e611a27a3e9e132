# `sluice bench generate` runs this under mpiexec.
add_executable(sluice-generate generator.c main.c)
target_link_libraries(sluice-generate PRIVATE sluice_mpi m)
sluice_install(sluice-generate libexec)
