/* SLUICE_TRACE: an OTF2 trace of the job. docs/tracing.md says what it holds.
 *
 * A binding begins by testing sl_detours, which it must do anyway to know that MPI is running, and
 * while a trace is recorded that sends it to a generated twin. So no call's own code records
 * events. api/trace.txt says which functions of this folder the twins call. */
#ifndef SL_MPI_TRACE_H
#define SL_MPI_TRACE_H
#include "mpi/phase/phase.h"

/* Collective over the job. Only rank 0's directory counts. `since_ns` is when the call that starts
 * MPI began. */
sl_status sl_trace_start(const char *directory, int64_t since_ns);

/* Collective, if a trace is being recorded. A failure is a warning: the job's results are good. */
void sl_trace_stop(void);

static inline bool sl_is_tracing(void)
{
    return atomic_load_explicit(&sl_detours, memory_order_relaxed) & SL_DETOUR_TRACING;
}

/* These bracket a call, which has this number in base/call.h. They need no engine, and do nothing
 * while no trace is recorded. */
void sl_trace_enter(uint32_t call);
void sl_trace_leave(void);

/* Whether a call that ends with this status is described. */
static inline bool sl_trace_applies(sl_status status)
{
    return status == SL_OK || status == SL_ERR_TRUNCATE;
}

#endif
