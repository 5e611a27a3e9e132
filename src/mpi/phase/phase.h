/* Where the library is in its life, for any part to read, and ending that life early. Only
 * mpi/runtime moves it on. */
#ifndef SL_MPI_PHASE_H
#define SL_MPI_PHASE_H
#include "base/status.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum sl_phase { SL_BEFORE_INIT, SL_RUNNING, SL_FINALIZED };
extern _Atomic enum sl_phase sl_phase;

/* Why a binding cannot go straight ahead; nearly always none. See abi/detour.h. */
enum { SL_DETOUR_NOT_RUNNING = 1, SL_DETOUR_TRACING = 2, SL_ANY_DETOUR = UINT8_MAX };
extern _Atomic uint8_t sl_detours;

/* That of the world model alone. */
extern _Atomic enum sl_phase sl_world_phase;

/* They are stopping while the last user is being taken away, when no other thread may call MPI. The
 * caller owns the engine. */
enum sl_layers {
    SL_LAYERS_DOWN,
    SL_LAYERS_STARTING,
    SL_LAYERS_UP,
    SL_LAYERS_STOPPING,
    SL_LAYERS_BROKEN
};
extern enum sl_layers sl_layers;

/* Ends the whole job, silently, in any phase. */
_Noreturn void sl_end_job(int exit_code);

/* For our own programs: ends the job with the failure's text, unless the status is SL_OK. */
void sl_insist(sl_status status);

#endif
