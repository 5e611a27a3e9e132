add_executable(replayed replayed.c)
target_link_libraries(replayed PRIVATE mpi Threads::Threads)
sluice_launch_test(trace_test)
