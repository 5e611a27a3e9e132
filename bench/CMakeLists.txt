# `sluice bench` runs this under mpiexec.
add_executable(sluice-bench cases.c collectives.c credits.c files.c layers.c main.c measure.c
                            one_sided.c overlap.c owner_computes.c pair.c sandia.c sparse.c
                            unattended.c)
target_link_libraries(sluice-bench PRIVATE mpi m)
set_target_properties(sluice-bench PROPERTIES INSTALL_RPATH $ORIGIN/../lib)
sluice_install(sluice-bench libexec)

# libraries.py builds this with each MPI's mpicc. The target gives the linter its flags.
add_executable(timer EXCLUDE_FROM_ALL timer.c cases.c measure.c pair.c)
target_link_libraries(timer PRIVATE mpi ${CMAKE_DL_LIBS})

# For replay.py.
add_executable(traced traced.c)
target_link_libraries(traced PRIVATE mpi)
set_target_properties(traced PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)

# ethernet.py builds this with each MPI's mpicc. The target gives the linter its flags.
add_executable(ethernet EXCLUDE_FROM_ALL ethernet.c)
target_link_libraries(ethernet PRIVATE mpi)
