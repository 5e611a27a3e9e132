sluice_unit_test(pmi_test SOURCES pmi_test.c pmi_fuzz.c LIBRARIES sluice_launch)

add_executable(actor actor.c)
target_link_libraries(actor PRIVATE sluice_boot)

# sluice_launch_test(NAME): NAME.py, a unittest module that uses launch/launching.py, and perhaps
# cluster/cluster.py.
function(sluice_launch_test name)
    add_test(NAME ${name}
             COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/${name}.py --verbose)
    set(environment PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/launch:${PROJECT_SOURCE_DIR}/tests/cluster
                    BUILD=${PROJECT_BINARY_DIR} CC=${CMAKE_C_COMPILER} SANITIZE=${SLUICE_SANITIZE}
                    HAS_OTF2=${SLUICE_HAS_OTF2})
    set_tests_properties(${name} PROPERTIES TIMEOUT 300 ENVIRONMENT "${environment}"
                         SKIP_REGULAR_EXPRESSION "\nOK \\(skipped=")
endfunction()

sluice_launch_test(boot_test)
