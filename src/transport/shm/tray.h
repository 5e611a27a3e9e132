/* Trays: pieces of shared memory that change hands with the chunks that they carry.
 *
 * To write a line of a ring, a core must first take it from the reader's cache, which costs as much
 * as the reading did. A tray that a rank has just read is in its own cache, so it writes its next
 * chunk there, and a line crosses between the cores once for each message instead of twice.
 *
 * Where traffic goes both ways, the same few trays thus go to and fro. A rank that only receives
 * puts its surplus back, and one that only sends uses the ring, so nobody ever waits for a tray. */
#ifndef SL_TRANSPORT_SHM_TRAY_H
#define SL_TRANSPORT_SHM_TRAY_H
#include "transport/shm/segment.h"

enum { SL_NO_TRAY = 0 };

void sl_trays_start(void);

/* The tray that this rank has read last, which it then no longer has; or SL_NO_TRAY. */
uint32_t sl_tray_take(void);

/* The tray is this rank's from now on. */
void sl_tray_keep(uint32_t tray);

static inline char *sl_tray_memory(uint32_t tray)
{
    return sl_segment.trays + (size_t)(tray - 1) * SL_TRAY_BYTES;
}

#endif
