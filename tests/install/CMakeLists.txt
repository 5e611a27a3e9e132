if(SLUICE_SANITIZE)
    set(sanitize_option -fsanitize=${SLUICE_SANITIZE})
endif()
add_test(NAME install
         COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/install_test.py
                 ${CMAKE_COMMAND} ${PROJECT_BINARY_DIR} ${sanitize_option})
set_tests_properties(install PROPERTIES TIMEOUT 300)

if(TARGET manual)
    sluice_launch_test(help_test)
    sluice_launch_test(package_test)
endif()
