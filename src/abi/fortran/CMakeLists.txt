# libmpifort's entry points are C, so programs that are already built run even where there is no
# Fortran compiler. The modules, and the few procedures in them, need gfortran.

set(include ${PROJECT_BINARY_DIR}/include)
set(modules types.f90 mpi.f90 mpi_f08.f90)
add_custom_command(
    OUTPUT ${include}/mpif.h entries.c ${modules}
    COMMAND Python3::Interpreter -B -m generator.fortran ${api} ${include}
            ${CMAKE_CURRENT_BINARY_DIR}
    WORKING_DIRECTORY ${api}
    DEPENDS ${generator_inputs}
    COMMENT "Generating the Fortran bindings"
    VERBATIM)

set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)
add_library(mpifort SHARED entries.c arrays.c datareps.c generalized.c predefined.c sentinels.c
                           spawn.c text.c values.c)
target_include_directories(mpifort PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(mpifort PUBLIC mpi)
# A program calls few of the C functions, so none is looked up at start-up. The entry points only
# pass their arguments on, and gain nothing from more optimisation or from a sanitizer.
set_source_files_properties(entries.c PROPERTIES
                            COMPILE_OPTIONS "-O1;-g1;-fplt;-fno-sanitize=all;-fno-stack-protector")
# libmpi keeps addresses in this library, so dlclose must leave it mapped.
target_link_options(mpifort PRIVATE LINKER:-z,nodelete LINKER:--as-needed)
set_target_properties(mpifort PROPERTIES SOVERSION 12 INSTALL_RPATH "$ORIGIN" LINKER_LANGUAGE C)
sluice_install(mpifort lib)
install(FILES ${include}/mpif.h DESTINATION include)

if(SLUICE_FORTRAN_MODULES)
    target_sources(mpifort PRIVATE ${modules})
    set_source_files_properties(${modules} PROPERTIES Fortran_PREPROCESS OFF COMPILE_OPTIONS
                                "-O1;-g0;-fno-sanitize=all;-Wno-unused-dummy-argument")
    set_target_properties(mpifort PROPERTIES Fortran_MODULE_DIRECTORY ${include})
    install(FILES ${include}/mpi.mod ${include}/mpi_f08.mod DESTINATION include)
endif()
