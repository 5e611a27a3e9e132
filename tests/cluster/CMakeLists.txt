foreach(subject cluster launchers mix)
    sluice_launch_test(${subject}_test)
endforeach()
