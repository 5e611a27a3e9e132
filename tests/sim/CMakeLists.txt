foreach(name calendar closed_form engine routing)
    sluice_unit_test(sim_${name} SOURCES ${name}_test.c LIBRARIES sluice_sim)
endforeach()
sluice_launch_test(sim_test)

add_library(sim_fuzz_targets OBJECT EXCLUDE_FROM_ALL scenario_fuzz.c)
target_link_libraries(sim_fuzz_targets PRIVATE sluice_sim)
