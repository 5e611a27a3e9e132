#include "mpi/tools/tools.h"

#include "base/settings.h"
#include "mpi/phase/phase.h"
#include "mpi/tools/control.h"
#include "mpi/tools/performance.h"
#include "mpi/tools/registration.h"

#include <string.h>
#include <unistd.h>

static int64_t users;

sl_status sl_t_init_thread(enum sl_thread_level required, enum sl_thread_level *provided)
{
    if (users == 0 && sl_phase == SL_BEFORE_INIT && sl_settings_load(environ) != SL_OK) {
        /* MPI_T's error codes carry no message. */
        sl_warn("MPI_T_init_thread: %s", sl_failure_text());
        return SL_TOOL_CANNOT_INIT;
    }
    users++;
    *provided = required;
    return SL_OK;
}

sl_status sl_t_finalize(void)
{
    if (--users == 0) {
        sl_registrations_end();
        sl_pvars_end();
        sl_cvars_end();
    }
    return SL_OK;
}

sl_status sl_tools_require_initialized(void)
{
    return users > 0 ? SL_OK : SL_TOOL_NOT_INITIALIZED;
}

sl_status sl_tools_find_name(const char *name, const void *rows, size_t row_bytes, int count,
                             int *index)
{
    const char *row = rows;
    for (int i = 0; i < count; i++, row += row_bytes)
        if (strcmp(*(const char *const *)row, name) == 0) {
            *index = i;
            return SL_OK;
        }
    return SL_TOOL_INVALID_NAME;
}
