target_sources(sluice_mpi PRIVATE
    blocking.c coll.c run.c schedule.c selection.c
    algorithms/allgather.c algorithms/alltoall.c algorithms/barrier.c algorithms/bcast.c
    algorithms/butterfly.c algorithms/gather_scatter.c algorithms/patterns.c algorithms/reduce.c
    algorithms/reduce_scatter.c algorithms/scan.c)
