# `sluice bench generate` runs this under mpiexec.
add_executable(sluice-generate generator.c main.c)
target_link_libraries(sluice-generate PRIVATE sluice_mpi m)
set_target_properties(sluice-generate PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec INSTALL_RPATH "")
install(TARGETS sluice-generate RUNTIME DESTINATION libexec)
