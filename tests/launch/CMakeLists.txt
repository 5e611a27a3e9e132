foreach(module hostfile orders)
    sluice_unit_test(${module}_test SOURCES ${module}_test.c ${module}_fuzz.c
                     LIBRARIES sluice_launch)
endforeach()

foreach(module layout lines placement)
    sluice_unit_test(${module}_test SOURCES ${module}_test.c LIBRARIES sluice_launch)
endforeach()

foreach(subject command_line ending hosts stdio swap)
    sluice_launch_test(${subject}_test)
endforeach()

# Jobs take their turns at the cores machine-wide.
set_tests_properties(command_line_test PROPERTIES RESOURCE_LOCK binding)

foreach(ranks 1 4 6)
    add_test(NAME halo.${ranks} COMMAND mpiexec --timeout 60 -n ${ranks} $<TARGET_FILE:halo>)
endforeach()
