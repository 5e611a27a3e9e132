pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/bin)
# Unlike gcc, clang must be told that the libraries' objects are not yet machine code.
if(CMAKE_INTERPROCEDURAL_OPTIMIZATION)
    add_link_options($<$<LINK_LANG_AND_ID:C,Clang>:-flto=thin>)
endif()
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)
include_directories(${CMAKE_CURRENT_SOURCE_DIR})
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES
             ${CMAKE_CURRENT_SOURCE_DIR}/support/environment.cmake)

# sluice_unit_test(NAME SOURCES file... LIBRARIES target...): a cmocka program.
function(sluice_unit_test name)
    cmake_parse_arguments(PARSE_ARGV 1 test "" "" "SOURCES;LIBRARIES")
    add_executable(${name} ${test_SOURCES})
    target_link_libraries(${name} PRIVATE ${test_LIBRARIES} PkgConfig::CMOCKA)
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES TIMEOUT 300)
endfunction()

# job_mpi and job_mpi_abi: an ABI's library, with support/job.h.
foreach(library mpi mpi_abi)
    add_library(job_${library} OBJECT support/job.c)
    target_link_libraries(job_${library} PUBLIC ${library})
endforeach()

add_custom_target(threaded_tests)
add_dependencies(threaded_tests mpiexec)

# sluice_mpi_test(NAME SOURCES file... RANKS count... [ENVIRONMENT name=value...] [BOTH_ABIS]
#                 [TCP_RANKS count...] [THREADED]):
# an MPI program that uses support/job.h, run by mpiexec on each number of ranks; for
# TCP_RANKS, with TCP between all of them. THREADED adds it to what the tsan preset builds and runs.
function(sluice_mpi_test name)
    cmake_parse_arguments(PARSE_ARGV 1 test "BOTH_ABIS;THREADED" "" "SOURCES;RANKS;TCP_RANKS;ENVIRONMENT")
    set(libraries mpi)
    if(test_BOTH_ABIS)
        list(APPEND libraries mpi_abi)
    endif()
    foreach(library ${libraries})
        string(REGEX REPLACE "^mpi" ${name} program ${library})
        add_executable(${program} ${test_SOURCES})
        target_link_libraries(${program} PRIVATE job_${library} Threads::Threads m)
        foreach(ranks ${test_RANKS})
            add_test(NAME ${program}.${ranks} COMMAND mpiexec -n ${ranks} $<TARGET_FILE:${program}>)
            set_tests_properties(${program}.${ranks} PROPERTIES
                                 TIMEOUT 300 ENVIRONMENT "${test_ENVIRONMENT}")
        endforeach()
    endforeach()
    foreach(ranks ${test_TCP_RANKS})
        add_test(NAME ${name}.tcp.${ranks} COMMAND mpiexec -n ${ranks} $<TARGET_FILE:${name}>)
        set_tests_properties(${name}.tcp.${ranks} PROPERTIES
                             TIMEOUT 300 ENVIRONMENT "${test_ENVIRONMENT};SLUICE_TRANSPORT=tcp")
    endforeach()
    if(test_THREADED)
        add_dependencies(threaded_tests ${name})
        list(TRANSFORM test_RANKS PREPEND ${name}.)
        list(TRANSFORM test_TCP_RANKS PREPEND ${name}.tcp.)
        set_tests_properties(${test_RANKS} ${test_TCP_RANKS} PROPERTIES LABELS threaded)
    endif()
endfunction()

foreach(part base policy boot transport stream mpi/datatype mpi/op mpi/attribute mpi/error mpi/environment mpi/comm
             mpi/p2p mpi/coll mpi/check mpi/rma mpi/io mpi/dynamic mpi/fault mpi/deadlock mpi/sparse
             mpi/runtime mpi/threads mpi/tools mpi/trace abi launch inspect model cli bench report sim examples cluster
             install)
    add_subdirectory(${part})
endforeach()
add_subdirectory(sim/ethernet)
add_subdirectory(sim/replay)
add_subdirectory(sim/place)
add_test(NAME layers COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/layers_test.py)
if(SLUICE_SANITIZE MATCHES fuzzer)
    add_subdirectory(fuzz)
endif()

# Never built: it gives the linter the flags of the fuzz targets that no test links.
add_library(unlinked_fuzz_targets OBJECT EXCLUDE_FROM_ALL
            examples/edge_list_fuzz.c mpi/coll/table_fuzz.c)
target_link_libraries(unlinked_fuzz_targets PRIVATE sluice_mpi pagerank_edge_list)
