/* The progress engine: who may run it, and how to wait on it. */
#ifndef SL_STREAM_ENGINE_H
#define SL_STREAM_ENGINE_H
#include <stdbool.h>

/* Takes and gives up ownership of all the library's state, in any phase. Calls may nest. */
void sl_engine_enter(void);
void sl_engine_leave(void);

/* Runs the engine until `ready` says so. Other threads may own it in between. */
void sl_engine_wait(bool (*ready)(void *argument), void *argument);

/* True if the host has more of the job's ranks than CPUs for them. The same on all of them. */
bool sl_host_is_crowded(void);

#endif
