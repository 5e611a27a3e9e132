# These need no communication, and are libraries of their own.
add_subdirectory(attribute)
add_subdirectory(datatype)
add_subdirectory(op)

add_library(sluice_mpi STATIC)
target_link_libraries(sluice_mpi PUBLIC sluice_op sluice_datatype sluice_stream)
foreach(part info error environment comm p2p wait partitioned direct coll check rma io sparse
             ordered dynamic fault deadlock runtime tools trace traffic)
    add_subdirectory(${part})
endforeach()
