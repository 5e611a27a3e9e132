# `sluice tune` runs this under mpiexec.
add_executable(sluice-tune check.c contest.c main.c progress.c search.c team.c)
target_link_libraries(sluice-tune PRIVATE sluice_mpi m)
sluice_install(sluice-tune libexec)
