# What an installation holds. The build folder has the same layout, so the programs find each other
# in both.

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

# All that is installed, and so neither tests nor examples.
add_custom_target(product)

# sluice_install(TARGET FOLDER): builds the program or library in that folder, and installs it there.
function(sluice_install target folder)
    set_target_properties(${target} PROPERTIES
                          RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
    install(TARGETS ${target} DESTINATION ${folder})
    add_dependencies(product ${target})
endfunction()

install(FILES LICENSE README.md DESTINATION share/doc/sluice)
install(DIRECTORY docs examples DESTINATION share/doc/sluice
        PATTERN CMakeLists.txt EXCLUDE PATTERN __pycache__ EXCLUDE)
