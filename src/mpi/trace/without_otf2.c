/* Takes the place of this folder in a build that lacks OTF2's headers, where no trace can start. */
#include "mpi/trace/trace.h"

sl_status sl_trace_start(const char *directory SL_UNUSED, int64_t since_ns SL_UNUSED)
{
    return sl_fail(SL_ERR_OTHER, "SLUICE_TRACE is set, and this Sluice was built without OTF2");
}

void sl_trace_stop(void)
{
}

void sl_trace_enter(uint32_t call SL_UNUSED)
{
}

void sl_trace_leave(void)
{
}
