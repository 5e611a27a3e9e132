/* The handles of sessions. */
#ifndef SL_ABI_SESSIONS_H
#define SL_ABI_SESSIONS_H
#include "abi/handles.h"
#include "mpi/blame/blame.h"
#include "mpi/comm/session.h"

static const struct abi_kind abi_session_kind =
    ABI_KIND(sl_sessions, ABI_SESSION_BASE, MPI_SESSION_NULL, NULL, SL_ERR_SESSION, "a session");

static inline sl_status abi_session_in(const char *name, MPI_Session session,
                                       struct sl_session **ours)
{
    *ours = abi_find(&abi_session_kind, ABI_BITS(session));
    return abi_require_found(&abi_session_kind, name, ABI_BITS(session), *ours);
}

static inline void abi_blame_session(uint32_t bits)
{
    const struct sl_session *session = abi_find(&abi_session_kind, bits);
    if (session)
        sl_blame_errors(&session->errors);
}

#endif
