# These need no communication, and are libraries of their own.
add_subdirectory(attribute)
add_subdirectory(datatype)
add_subdirectory(op)

add_library(sluice_mpi STATIC)
target_link_libraries(sluice_mpi PUBLIC sluice_op sluice_datatype sluice_stream)
foreach(part phase info environment error comm blame check wait p2p direct coll fault deadlock
             construct topology partitioned ordered sparse rma io dynamic traffic tools trace
             runtime)
    add_subdirectory(${part})
endforeach()
