target_sources(sluice_mpi PRIVATE
    agreement.c blocking.c coll.c describe.c host_map.c nonblocking.c operation.c plan.c portion.c
    run.c schedule.c watch.c
    choice/built_in.c choice/catalogue.c choice/selection.c choice/share.c choice/table.c
    choice/table_text.c
    algorithms/allgather.c algorithms/alltoall.c algorithms/barrier.c algorithms/bcast.c
    algorithms/between_groups.c algorithms/butterfly.c algorithms/cube.c
    algorithms/gather_scatter.c algorithms/levels.c algorithms/neighbors.c algorithms/node_moves.c
    algorithms/node_reductions.c algorithms/patterns.c algorithms/reduce.c
    algorithms/reduce_scatter.c algorithms/ring.c algorithms/scan.c algorithms/shares.c
    algorithms/tree.c)

target_link_libraries(sluice_mpi PUBLIC PkgConfig::JANSSON)
