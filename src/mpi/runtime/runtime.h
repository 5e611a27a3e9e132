/* The life of the library in a process. It runs while it has a user: the world model, from MPI_Init
 * to MPI_Finalize, or a session. */
#ifndef SL_MPI_RUNTIME_H
#define SL_MPI_RUNTIME_H
#include "mpi/types.h"

#include <stdatomic.h>

enum sl_phase { SL_BEFORE_INIT, SL_RUNNING, SL_FINALIZED };
extern _Atomic enum sl_phase sl_phase;

/* Why a binding cannot go straight ahead; nearly always none. See abi/detour.h. */
enum { SL_DETOUR_NOT_RUNNING = 1, SL_DETOUR_TRACING = 2, SL_ANY_DETOUR = UINT8_MAX };
extern _Atomic uint8_t sl_detours;

/* That of the world model alone. */
extern _Atomic enum sl_phase sl_world_phase;

/* Adds a user. If the layers are not up, this starts them, together with the whole job. */
sl_status sl_runtime_join(enum sl_thread_level level);

/* Takes the world model away, together with the whole job. The layers stop now, unless any rank
 * has used sessions. */
sl_status sl_runtime_leave_world(void);

/* Takes a session away, once the transfers that it has left behind are over. This rank cannot know
 * whether it or another will open one more, so the layers stay up until the process exits. */
sl_status sl_runtime_leave_session(uint64_t session);

/* True while the last user is being taken away, when no other thread may call MPI. */
bool sl_runtime_is_stopping(void);

/* Ends the whole job, silently, in any phase. */
_Noreturn void sl_end_job(int exit_code);

/* For our own programs: ends the job with the failure's text, unless the status is SL_OK. */
void sl_insist(sl_status status);

#endif
