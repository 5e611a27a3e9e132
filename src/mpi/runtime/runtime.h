/* The life of the library in a process. It runs while it has a user: the world model, from MPI_Init
 * to MPI_Finalize, or a session. */
#ifndef SL_MPI_RUNTIME_H
#define SL_MPI_RUNTIME_H
#include "mpi/types.h"

/* Adds a user. If the layers are not up, this starts them, together with the whole job. */
sl_status sl_runtime_join(enum sl_thread_level level);

/* Takes the world model away, together with the whole job. The layers stop now, unless any rank
 * has used sessions. */
sl_status sl_runtime_leave_world(void);

/* Takes a session away, once the transfers that it has left behind are over. This rank cannot know
 * whether it or another will open one more, so the layers stay up until the process exits. */
sl_status sl_runtime_leave_session(uint64_t session);

#endif
