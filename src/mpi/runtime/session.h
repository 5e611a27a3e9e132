/* The sessions model: each open session is a user of the library. */
#ifndef SL_MPI_RUNTIME_SESSION_H
#define SL_MPI_RUNTIME_SESSION_H
#include "mpi/comm/session.h"

/* Grants the "thread_level" that `info` asks for, and MPI_THREAD_MULTIPLE if it asks for none. */
sl_status sl_session_init(const struct sl_info *info, struct sl_errhandler *handler,
                          struct sl_session **session);

/* Stores NULL. */
sl_status sl_session_finalize(struct sl_session **place);

#endif
