find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)
add_test(NAME install
         COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/install_test.py
                 ${CMAKE_COMMAND} ${PROJECT_BINARY_DIR}
                 $<$<BOOL:${SLUICE_SANITIZE}>:-fsanitize=${SLUICE_SANITIZE}>
         COMMAND_EXPAND_LISTS)
set_tests_properties(install PROPERTIES TIMEOUT 120)
