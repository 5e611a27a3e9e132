#include "abi/stand_ins.h"

#include <mpi-ext.h>

sl_status abi_gpu_query_support(int gpu_type, bool *is_supported)
{
    if (gpu_type < MPIX_GPU_SUPPORT_CUDA || gpu_type > MPIX_GPU_SUPPORT_HIP)
        return sl_fail(SL_ERR_ARG, "gpu_type is %d, not MPIX_GPU_SUPPORT_CUDA, _ZE or _HIP",
                       gpu_type);
    *is_supported = abi_has_gpu_support();
    return SL_OK;
}

static sl_status refuse_gpu_stream(void)
{
    return sl_fail(SL_ERR_UNSUPPORTED_OPERATION,
                   "Sluice has no GPU streams; turn off the program's use of GPU-aware MPI");
}

sl_status abi_enqueue_transfer(const void *buffer, sl_count count, const struct sl_datatype *type,
                               int peer, int tag, const struct sl_comm *comm,
                               struct sl_request **request)
{
    (void)buffer, (void)count, (void)type, (void)peer, (void)tag, (void)comm, (void)request;
    return refuse_gpu_stream();
}

sl_status abi_enqueue_wait(int count, struct sl_request **requests, struct sl_outcome *outcomes)
{
    (void)count, (void)requests, (void)outcomes;
    return refuse_gpu_stream();
}
