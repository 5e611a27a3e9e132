sluice_unit_test(record_test SOURCES record_test.c record_fuzz.c LIBRARIES sluice_inspect)
target_compile_definitions(record_test PRIVATE SAMPLE="${CMAKE_CURRENT_SOURCE_DIR}/version_1.json")

# Unoptimised, so that each call keeps a line of its own.
add_executable(mishap mishap.c)
target_compile_options(mishap PRIVATE -O0 -g)
target_link_libraries(mishap PRIVATE mpi)
sluice_launch_test(why_test)
