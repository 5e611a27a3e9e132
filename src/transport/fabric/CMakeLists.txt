# Only the headers are needed: libfabric itself is loaded on first use.
option(SLUICE_FABRIC "Build the libfabric transport, where libfabric's headers are found" ON)
if(SLUICE_FABRIC)
    pkg_check_modules(LIBFABRIC libfabric>=1.9)
endif()
if(NOT SLUICE_FABRIC OR NOT LIBFABRIC_FOUND)
    return()
endif()

target_sources(sluice_transport PRIVATE endpoint.c fabric.c frame.c library.c lifeline.c peer.c
                                        pull.c receive.c send.c)
target_compile_definitions(sluice_transport PUBLIC SL_HAVE_FABRIC)
target_include_directories(sluice_transport SYSTEM PRIVATE ${LIBFABRIC_INCLUDE_DIRS})
target_link_libraries(sluice_transport PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
