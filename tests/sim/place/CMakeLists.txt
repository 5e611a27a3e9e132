sluice_unit_test(sim_site SOURCES site_test.c LIBRARIES sluice_sim)
sluice_unit_test(sim_place SOURCES place_test.c LIBRARIES sluice_sim)
sluice_launch_test(site_test)
sluice_launch_test(place_test)

add_library(site_fuzz_targets OBJECT EXCLUDE_FROM_ALL site_fuzz.c)
target_link_libraries(site_fuzz_targets PRIVATE sluice_sim)
