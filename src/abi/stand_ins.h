/* Stand-ins for MPICH's GPU extensions, without which some of its programs do not load.
 *
 * Sluice has no GPU support, so the queries say no and the calls on GPU streams fail. */
#ifndef SL_ABI_STAND_INS_H
#define SL_ABI_STAND_INS_H
#include "mpi/p2p/p2p.h"

static inline bool abi_has_gpu_support(void)
{
    return false;
}

/* Fails if `gpu_type` is none of the MPIX_GPU_SUPPORT_ constants. */
sl_status abi_gpu_query_support(int gpu_type, bool *is_supported);

/* These fail with SL_ERR_UNSUPPORTED_OPERATION, and start or complete nothing. */
sl_status abi_enqueue_transfer(const void *buffer, sl_count count, const struct sl_datatype *type,
                               int peer, int tag, const struct sl_comm *comm,
                               struct sl_request **request);
sl_status abi_enqueue_wait(int count, struct sl_request **requests, struct sl_outcome *outcomes);

#endif
