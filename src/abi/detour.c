#include "abi/detour.h"

SL_THREAD_LOCAL bool abi_has_pass;

void abi_begin_pass(uint32_t call)
{
    sl_trace_enter(call);
    abi_has_pass = true;
}

/* The pass is unused if the trace has ended meanwhile. */
int abi_end_pass(int code)
{
    abi_has_pass = false;
    sl_trace_leave();
    return code;
}

sl_status abi_require_running(void)
{
    if (sl_phase == SL_RUNNING)
        return SL_OK;
    return sl_fail(SL_ERR_OTHER, "called %s",
                   sl_phase == SL_BEFORE_INIT       ? "before MPI_Init"
                   : sl_world_phase == SL_FINALIZED ? "after MPI_Finalize"
                                                    : "with no session open");
}
