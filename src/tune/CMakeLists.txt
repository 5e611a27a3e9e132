# `sluice tune` runs this under mpiexec.
add_executable(sluice-tune check.c contest.c main.c progress.c search.c team.c)
target_link_libraries(sluice-tune PRIVATE sluice_mpi m)
set_target_properties(sluice-tune PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec INSTALL_RPATH "")
install(TARGETS sluice-tune RUNTIME DESTINATION libexec)
