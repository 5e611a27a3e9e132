foreach(topic bad_input constants large_count profiling)
    sluice_mpi_test(abi_${topic} SOURCES ${topic}_test.c RANKS 2 BOTH_ABIS)
endforeach()
sluice_mpi_test(abi_status SOURCES status_test.c queries_test.c stand_ins_test.c
                RANKS 2 BOTH_ABIS)

add_test(NAME abi_generator
         COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/generator_test.py)
add_test(NAME abi_exports
         COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/exports_test.py
                 ${CMAKE_C_COMPILER} ${CMAKE_NM} ${PROJECT_BINARY_DIR})

if(SLUICE_FORTRAN_MODULES)
    add_subdirectory(fortran)
endif()
