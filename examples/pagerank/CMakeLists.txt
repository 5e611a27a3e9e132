set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_library(pagerank_edge_list STATIC edge_list.c)
target_include_directories(pagerank_edge_list PUBLIC .)

add_executable(pagerank graph.c main.c scores.c)
target_link_libraries(pagerank PRIVATE pagerank_edge_list mpi m)
