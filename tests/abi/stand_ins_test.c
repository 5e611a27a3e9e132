/* MPICH's GPU extensions, which Sluice has only so that programs load. */
#include "support/job.h"

#include <mpi-ext.h>

JOB_TEST(no_gpu_is_supported)
{
    CHECK(!MPIX_Query_cuda_support() && !MPIX_Query_hip_support() && !MPIX_Query_ze_support());
    const int types[] = {MPIX_GPU_SUPPORT_CUDA, MPIX_GPU_SUPPORT_ZE, MPIX_GPU_SUPPORT_HIP};
    for (int i = 0; i < 3; i++) {
        int is_supported = 1;
        MPIX_GPU_query_support(types[i], &is_supported);
        CHECK_EQUAL(is_supported, 0);
    }
    job_return_errors();
    CHECK_ERROR(MPIX_GPU_query_support(3, &(int){0}), MPI_ERR_ARG, "gpu_type is 3");
}

#ifndef MPI_ABI_VERSION
JOB_TEST(calls_on_gpu_streams_fail_and_move_nothing)
{
    int sent = 7, received = 0, has_arrived;
    MPI_Request request;
    job_return_errors();
    CHECK_ERROR(MPIX_Irecv_enqueue(&received, 1, MPI_INT, rank, 0, WORLD, &request),
                MPI_ERR_UNSUPPORTED_OPERATION, "no GPU streams");
    CHECK_ERROR(MPIX_Isend_enqueue(&sent, 1, MPI_INT, rank, 0, WORLD, &request),
                MPI_ERR_UNSUPPORTED_OPERATION, "no GPU streams");
    MPI_Iprobe(rank, 0, WORLD, &has_arrived, MPI_STATUS_IGNORE);
    CHECK(!has_arrived && received == 0);

    MPI_Irecv(&received, 1, MPI_INT, rank, 0, WORLD, &request);
    CHECK_ERROR(MPIX_Waitall_enqueue(1, &request, MPI_STATUSES_IGNORE),
                MPI_ERR_UNSUPPORTED_OPERATION, "no GPU streams");
    MPI_Send(&sent, 1, MPI_INT, rank, 0, WORLD);
    CHECK_EQUAL(MPI_Wait(&request, MPI_STATUS_IGNORE), MPI_SUCCESS);
    CHECK_EQUAL(received, sent);
}
#endif
