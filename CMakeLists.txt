cmake_minimum_required(VERSION 3.21)
project(Sluice VERSION 0.1.0 DESCRIPTION "A small, fast MPI" LANGUAGES C)

include(cmake/Compiler.cmake)
include(cmake/Fortran.cmake)
include(cmake/Install.cmake)
find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)

# Lowest layer first: each includes only from those before it.
foreach(layer base report policy boot transport stream mpi abi wrappers launch inspect model generate tune sim cli)
    add_subdirectory(src/${layer})
endforeach()
add_subdirectory(bench)
add_subdirectory(examples)
add_subdirectory(man)
include(cmake/Package.cmake)

pkg_check_modules(CMOCKA QUIET cmocka)
option(BUILD_TESTING "Build the tests, which need cmocka" ${CMOCKA_FOUND})
if(BUILD_TESTING)
    enable_testing()
    add_subdirectory(tests)
endif()
