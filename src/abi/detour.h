/* The test that every binding begins with. While MPI is not running, or a trace is recorded, the
 * binding hands the call to its twin, which refuses it or records it.
 *
 * Most twins only note the call and make it again, with a pass that lets it by the test once. */
#ifndef SL_ABI_DETOUR_H
#define SL_ABI_DETOUR_H
#include "mpi/trace/trace.h"

extern SL_THREAD_LOCAL bool abi_has_pass;

/* For any of these reasons. It calls nothing, so that the binding need save no argument for it. */
SL_INLINE bool abi_must_detour(uint8_t reasons)
{
    if (SL_LIKELY(!(atomic_load_explicit(&sl_detours, memory_order_relaxed) & reasons)))
        return false;
    bool has_pass = abi_has_pass;
    abi_has_pass = false;
    return !has_pass;
}

/* A twin brackets the second call with these. The end returns its argument. */
void abi_begin_pass(uint32_t call);
int abi_end_pass(int code);

/* Fails unless MPI is running. */
sl_status abi_require_running(void);

#endif
