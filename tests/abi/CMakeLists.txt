foreach(topic bad_input constants large_count profiling status)
    sluice_mpi_test(abi_${topic} SOURCES ${topic}_test.c RANKS 2 BOTH_ABIS)
endforeach()

find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)
add_test(NAME abi_generator
         COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/generator_test.py)
