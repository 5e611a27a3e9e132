set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_executable(halo halo.c)
target_link_libraries(halo PRIVATE mpi m)

add_executable(streams streams.c)
target_link_libraries(streams PRIVATE mpi)

add_executable(survive survive.c)
target_link_libraries(survive PRIVATE mpi)

add_subdirectory(pagerank)
add_subdirectory(sift)

if(SLUICE_FORTRAN_MODULES)
    add_executable(halo_fortran halo.f90)
    target_link_libraries(halo_fortran PRIVATE mpifort)
endif()
