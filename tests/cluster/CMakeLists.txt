foreach(subject cluster launchers)
    sluice_launch_test(${subject}_test)
endforeach()
