# The pages quote each command's --help, so the commands must be able to run here.
if(CMAKE_CROSSCOMPILING OR SLUICE_SANITIZE)
    message(STATUS "Leaving out the manual pages")
    return()
endif()

set(folder ${PROJECT_BINARY_DIR}/share/man/man1)
file(MAKE_DIRECTORY ${folder})

# add_page(COMMAND [DEPENDS target...] [ALIASES command...])
function(add_page command)
    cmake_parse_arguments(PARSE_ARGV 1 page "" "" "DEPENDS;ALIASES")
    add_custom_command(
        OUTPUT ${folder}/${command}.1
        COMMAND Python3::Interpreter -B make_page.py ${command}.1.in ${PROJECT_VERSION}
                ${PROJECT_BINARY_DIR}/bin/${command} ${folder}/${command}.1
        WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
        DEPENDS make_page.py ${command}.1.in ${page_DEPENDS}
        VERBATIM)
    target_sources(manual PRIVATE ${folder}/${command}.1)
    list(REMOVE_ITEM page_ALIASES ${command})
    foreach(alias ${page_ALIASES})
        file(CREATE_LINK ${command}.1 ${folder}/${alias}.1 SYMBOLIC)
    endforeach()
endfunction()

add_custom_target(manual ALL)
add_dependencies(product manual)

get_property(wrappers GLOBAL PROPERTY SLUICE_WRAPPERS)
add_page(mpicc DEPENDS ${PROJECT_BINARY_DIR}/bin/mpicc ALIASES ${wrappers})
add_page(mpiexec DEPENDS mpiexec ALIASES mpirun)
add_page(sluice DEPENDS sluice sluice-sim)
install(DIRECTORY ${folder} DESTINATION share/man)
