add_library(sluice_launch STATIC
    agent.c carrier.c copies.c crew.c desk.c environment.c front.c hostfile.c input.c keeper.c layout.c lines.c
    link.c locality.c options.c orders.c outcome.c output.c placement.c pmi_server.c process.c
    program.c rank.c relay.c remote.c reporting.c roll_keeper.c slurm.c spawned.c static_tls.c
    topology.c)
target_link_libraries(sluice_launch PUBLIC sluice_boot sluice_destination PkgConfig::HWLOC)

# The loader maps this into every rank, in a namespace of its own. It is freestanding, because a
# second libc there would cost more than the rest of a rank's launch.
add_library(sluice_swap MODULE swap/audit.c)
target_include_directories(sluice_swap PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_options(sluice_swap PRIVATE
    -ffreestanding -fno-stack-protector -fno-sanitize=all -U_FORTIFY_SOURCE)
target_link_options(sluice_swap PRIVATE -nostdlib -fno-sanitize=all LINKER:-z,defs)
set_target_properties(sluice_swap PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF)

add_executable(mpiexec main.c)
target_link_libraries(mpiexec PRIVATE sluice_launch)
add_dependencies(mpiexec sluice-scribe sluice_swap)
add_custom_command(TARGET mpiexec POST_BUILD
    COMMAND ${CMAKE_COMMAND} -E create_symlink mpiexec $<TARGET_FILE_DIR:mpiexec>/mpirun)

sluice_install(sluice_swap lib)
sluice_install(mpiexec bin)
install(FILES $<TARGET_FILE_DIR:mpiexec>/mpirun DESTINATION bin)
