sluice_unit_test(dynamic_text_test SOURCES text_test.c dynamic_text_fuzz.c
                 LIBRARIES sluice_launch sluice_mpi)

add_executable(family family.c)
target_link_libraries(family PRIVATE mpi)
sluice_launch_test(dynamic_test)
