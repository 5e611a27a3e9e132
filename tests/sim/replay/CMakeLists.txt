sluice_unit_test(sim_trace SOURCES trace_test.c LIBRARIES sluice_sim)
add_executable(sim_scenes scenes.c)
target_link_libraries(sim_scenes PRIVATE mpi)
sluice_launch_test(replay_test)
sluice_launch_test(sim_page_test)

add_library(replay_fuzz_targets OBJECT EXCLUDE_FROM_ALL goal_fuzz.c)
target_link_libraries(replay_fuzz_targets PRIVATE sluice_sim)
