#include "mpi/runtime/session.h"

#include "base/text.h"
#include "mpi/blame/blame.h"
#include "mpi/info/info.h"
#include "mpi/info/memory_kinds.h"
#include "mpi/p2p/attached.h"
#include "mpi/runtime/runtime.h"

static const char thread_level_key[] = "thread_level";
static const char *const thread_levels[] = {
    [SL_THREAD_SINGLE] = "MPI_THREAD_SINGLE",
    [SL_THREAD_FUNNELED] = "MPI_THREAD_FUNNELED",
    [SL_THREAD_SERIALIZED] = "MPI_THREAD_SERIALIZED",
    [SL_THREAD_MULTIPLE] = "MPI_THREAD_MULTIPLE",
    NULL,
};

sl_status sl_session_init(const struct sl_info *info, struct sl_errhandler *handler,
                          struct sl_session **session)
{
    const char *wanted = sl_info_find(info, thread_level_key);
    int level = wanted ? sl_find_word(wanted, thread_levels) : SL_THREAD_MULTIPLE;
    if (level < 0)
        return sl_fail(SL_ERR_INFO_VALUE,
                       "thread_level is '%.64s', not MPI_THREAD_SINGLE, MPI_THREAD_FUNNELED, "
                       "MPI_THREAD_SERIALIZED or MPI_THREAD_MULTIPLE",
                       wanted);
    sl_status status = sl_errhandler_check(handler, SL_SESSION_OBJECT);
    if (status == SL_OK)
        status = sl_runtime_join((enum sl_thread_level)level);
    if (status != SL_OK)
        return status;

    *session = sl_session_new(handler);
    sl_info_put((*session)->hints, thread_level_key, thread_levels[level]);
    sl_memory_kinds_grant((*session)->hints, sl_info_find(info, SL_MEMORY_KINDS_KEY));
    return SL_OK;
}

sl_status sl_session_finalize(struct sl_session **place)
{
    struct sl_session *session = *place;
    sl_attached_close(&session->attached);
    sl_status status = sl_runtime_leave_session(session->number);
    if (status != SL_OK)
        sl_blame_errors(&session->errors);
    sl_session_destroy(session);
    *place = NULL;
    return status;
}
