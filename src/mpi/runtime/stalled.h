/* All that a rank does while the program waits or polls and nothing moves. */
#ifndef SL_MPI_RUNTIME_STALLED_H
#define SL_MPI_RUNTIME_STALLED_H
#include <stdbool.h>
#include <stdint.h>

/* This is sl_engine_on_stall. */
int64_t sl_attend_to_stall(bool will_sleep);

#endif
