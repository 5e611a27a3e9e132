sluice_mpi_test(deadlock_right SOURCES right_test.c RANKS 4 TCP_RANKS 4 THREADED
                ENVIRONMENT SLUICE_DEADLOCK_MS=1 SLUICE_BUDGET=64K SLUICE_BUDGET_CEILING=64K)
add_executable(deadlock_wrong wrong.c endings.c)
target_link_libraries(deadlock_wrong PRIVATE job_mpi Threads::Threads)
target_compile_options(deadlock_wrong PRIVATE -g -O0)
sluice_launch_test(deadlock_test)
