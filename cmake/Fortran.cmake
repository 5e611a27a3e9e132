# SLUICE_FORTRAN builds libmpifort and mpif.h. SLUICE_FORTRAN_MODULES is set if there is also a
# gfortran, whose conventions the library follows, to build the modules and Fortran programs.

option(SLUICE_FORTRAN "Build the Fortran bindings" ON)
if(SLUICE_FORTRAN)
    # It may have been installed since the last look.
    if(NOT CMAKE_Fortran_COMPILER)
        unset(CMAKE_Fortran_COMPILER CACHE)
    endif()
    include(CheckLanguage)
    check_language(Fortran)
endif()
if(SLUICE_FORTRAN AND CMAKE_Fortran_COMPILER)
    enable_language(Fortran)
    if(CMAKE_Fortran_COMPILER_ID STREQUAL GNU AND CMAKE_Fortran_COMPILER_VERSION VERSION_GREATER 10)
        set(SLUICE_FORTRAN_MODULES ON)
    endif()
endif()
if(SLUICE_FORTRAN AND NOT SLUICE_FORTRAN_MODULES)
    message(STATUS "No gfortran 10 or later: leaving out mpifort and the modules mpi and mpi_f08")
endif()
