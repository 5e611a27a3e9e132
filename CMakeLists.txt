cmake_minimum_required(VERSION 3.21)
project(Sluice VERSION 0.1.0 DESCRIPTION "A small, fast MPI" LANGUAGES C)

include(cmake/Compiler.cmake)
include(cmake/Fortran.cmake)

# The build folder has the layout of an installation, so the programs find the libraries in both.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_INSTALL_RPATH "$ORIGIN/../lib")

# Lowest layer first: each includes only from those before it.
foreach(layer base report policy boot transport stream mpi abi wrappers launch inspect model generate tune sim cli)
    add_subdirectory(src/${layer})
endforeach()
add_subdirectory(bench)
add_subdirectory(examples)

option(BUILD_TESTING "Build the tests" ON)
if(BUILD_TESTING)
    enable_testing()
    add_subdirectory(tests)
endif()
