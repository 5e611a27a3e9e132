# How other builds find Sluice: the compiler wrappers and the pkg-config files. Further arguments
# to these functions are the include folders, in search order.

function(add_wrapper name variable compiler source library)
    list(TRANSFORM ARGN REPLACE ".+" "\"-I$prefix/\\0\"" OUTPUT_VARIABLE include_flags)
    list(JOIN include_flags " " include_flags)
    string(JOIN " " include_flags ${include_flags} ${language_flags})
    configure_file(mpicc.in ${PROJECT_BINARY_DIR}/bin/${name} @ONLY)
    install(PROGRAMS ${PROJECT_BINARY_DIR}/bin/${name} DESTINATION bin)
    set_property(GLOBAL APPEND PROPERTY SLUICE_WRAPPERS ${name})
endfunction()

function(add_package name abi library)
    list(TRANSFORM ARGN PREPEND [[-I${prefix}/]] OUTPUT_VARIABLE include_flags)
    string(JOIN " " include_flags ${include_flags} ${language_flags})
    configure_file(sluice.pc.in ${PROJECT_BINARY_DIR}/lib/pkgconfig/${name}.pc @ONLY)
    install(FILES ${PROJECT_BINARY_DIR}/lib/pkgconfig/${name}.pc DESTINATION lib/pkgconfig)
endfunction()

add_wrapper(mpicc MPICH_CC cc hello.c mpi include)
add_wrapper(mpicxx MPICH_CXX c++ hello.cpp mpi include)
# Meson tries these names too and takes the highest version, so they must hide another MPI's.
add_wrapper(mpic++ MPICH_CXX c++ hello.cpp mpi include)
if(NOT EXISTS ${PROJECT_BINARY_DIR}/bin/MPICC) # Where case is ignored, mpiCC is mpicc.
    add_wrapper(mpiCC MPICH_CXX c++ hello.cpp mpi include)
endif()
add_wrapper(mpicc_abi MPICH_CC cc hello.c mpi_abi include/mpi_abi include)

add_package(sluice "MPICH's ABI" mpi include)
add_package(sluice-abi "the standard ABI" mpi_abi include/mpi_abi include)

if(SLUICE_FORTRAN_MODULES)
    # Programs for mpif.h pass buffers of many types to one procedure, which gfortran would refuse.
    set(language_flags -fallow-argument-mismatch)
    add_wrapper(mpifort MPICH_FC gfortran hello.f90 "mpifort -lmpi" include)
    add_wrapper(mpif90 MPICH_FC gfortran hello.f90 "mpifort -lmpi" include)
    add_wrapper(mpif77 MPICH_F77 gfortran hello.f "mpifort -lmpi" include)
    add_package(sluice-fort "Fortran's bindings" "mpifort -lmpi" include)
endif()
