set(api ${PROJECT_SOURCE_DIR}/api)
file(GLOB_RECURSE generator_inputs CONFIGURE_DEPENDS ${api}/*.txt ${api}/*.py ${api}/*.in)
file(GLOB bindings RELATIVE ${api}/functions CONFIGURE_DEPENDS ${api}/functions/*.txt)
list(TRANSFORM bindings REPLACE "[.]txt$" _bindings.c)
file(GLOB conversions CONFIGURE_DEPENDS *.c)
if(SLUICE_HAS_OTF2)
    set(generator_options --trace)
endif()

# One ABI's library. `include` is where its mpi.h lies, in the build folder and once installed.
function(add_abi_library target abi soversion include)
    set(public ${PROJECT_BINARY_DIR}/${include})
    set(private ${CMAKE_CURRENT_BINARY_DIR}/${abi})
    list(TRANSFORM bindings PREPEND ${private}/)
    set(headers ${public}/mpi.h ${public}/mpi-ext.h)
    set(generated ${headers} ${private}/constants.h ${private}/hot_bindings.c ${bindings})
    add_custom_command(
        OUTPUT ${generated}
        COMMAND Python3::Interpreter -B -m generator ${abi} ${api} ${public} ${private}
                ${generator_options}
        WORKING_DIRECTORY ${api}
        DEPENDS ${generator_inputs}
        COMMENT "Generating the ${abi} ABI's bindings"
        VERBATIM)

    add_library(${target} SHARED ${generated} ${conversions} ${ARGN})
    target_include_directories(${target} PUBLIC ${public} ${PROJECT_SOURCE_DIR}/include
                                         PRIVATE ${abi} ${private})
    # Only the hot bindings gain by melting into the layers below, which for all would take minutes.
    # So would optimising the others under a sanitizer.
    set_source_files_properties(${bindings} PROPERTIES
                                COMPILE_OPTIONS "$<IF:$<CONFIG:Release>,-fno-lto;-Os,-O0>")
    # A canary would cost every call that has an outcome or scratch on its stack.
    target_compile_options(${target} PRIVATE -fno-stack-protector)
    # Whole, since nothing in the library refers to the stream layer's public sluice_ functions, and
    # since the linker would otherwise take the first of two definitions without a word.
    target_link_libraries(${target} PRIVATE -Wl,--whole-archive sluice_mpi sluice_stream
                                            -Wl,--no-whole-archive)

    # The library may have a thread running, so dlclose must leave it mapped. It calls no MPI_ name,
    # so binding its own calls early hides nothing from a profiler.
    set(exports ${CMAKE_CURRENT_SOURCE_DIR}/${abi}/exports.map)
    target_link_options(${target} PRIVATE LINKER:--version-script=${exports} LINKER:-z,nodelete
                                          LINKER:-Bsymbolic-functions)
    set_target_properties(${target} PROPERTIES SOVERSION ${soversion} LINK_DEPENDS ${exports})

    sluice_install(${target} lib)
    install(FILES ${headers} DESTINATION ${include})
endfunction()

add_abi_library(mpi mpich 12 include mpich/bridge.c mpich/extras.c mpich/fortran_attributes.c
                mpich/section_type.c mpich/sections.c mpich/symbols.c)
add_abi_library(mpi_abi standard 1 include/mpi_abi)

# Programs only load it, so it has no unversioned name to link with.
add_library(mpicxx MODULE mpich/libmpicxx.c)
target_link_libraries(mpicxx PRIVATE mpi)
target_link_options(mpicxx PRIVATE LINKER:-soname,libmpicxx.so.12,--no-as-needed)
set_target_properties(mpicxx PROPERTIES SUFFIX .so.12 INSTALL_RPATH $ORIGIN)
sluice_install(mpicxx lib)

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include/sluice.h ${PROJECT_BINARY_DIR}/include/sluice.h
     SYMBOLIC)
install(FILES ${PROJECT_SOURCE_DIR}/include/sluice.h DESTINATION include)

if(SLUICE_FORTRAN)
    add_subdirectory(fortran)
endif()
