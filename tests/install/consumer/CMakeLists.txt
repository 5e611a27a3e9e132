cmake_minimum_required(VERSION 3.21)
project(Consumer C CXX)
if(WITH_FORTRAN)
    enable_language(Fortran)
endif()
find_package(MPI 5.0 REQUIRED)

add_executable(sum sum.c)
target_link_libraries(sum PRIVATE MPI::MPI_C)

add_executable(sum_cxx sum.cpp)
target_link_libraries(sum_cxx PRIVATE MPI::MPI_CXX)

if(WITH_FORTRAN)
    if(NOT (MPI_Fortran_HAVE_F77_HEADER AND MPI_Fortran_HAVE_F90_MODULE
            AND MPI_Fortran_HAVE_F08_MODULE))
        message(FATAL_ERROR "FindMPI did not find all three Fortran interfaces")
    endif()
    add_executable(sum_fortran sum.f90)
    target_link_libraries(sum_fortran PRIVATE MPI::MPI_Fortran)
endif()
