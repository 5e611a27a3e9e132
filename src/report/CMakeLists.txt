pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET GLOBAL jansson>=2.11)

# sluice_embed(TARGET FILE...): gives the target each file as a string, page/parts.js as sl_parts_js.
function(sluice_embed target)
    foreach(file ${ARGN})
        get_filename_component(name ${file} NAME)
        string(MAKE_C_IDENTIFIER sl_${name} name)
        file(READ ${file} bytes HEX)
        string(REGEX REPLACE ".." "0x\\0," bytes ${bytes})
        file(CONFIGURE OUTPUT ${name}.c CONTENT "const unsigned char ${name}[] = {${bytes}0};\n")
        set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
        target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name}.c)
    endforeach()
endfunction()

add_library(sluice_report STATIC
    digest.c document.c findings.c json_text.c page.c ports.c report.c timeline.c wording.c)
sluice_embed(sluice_report page/page.css page/parts.js page/traffic.js)
target_link_libraries(sluice_report PUBLIC sluice_destination PkgConfig::JANSSON)

# Apart, so that mpiexec need not load Jansson.
add_library(sluice_destination STATIC destination.c)
target_link_libraries(sluice_destination PUBLIC sluice_base)
