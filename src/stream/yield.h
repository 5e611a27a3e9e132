/* Yielding the CPU, and knowing when not to.
 *
 * A yield to a waiting rank costs a microsecond. One to a thread that computes costs a time slice,
 * whereas a sleeper that is woken takes the CPU from it at once. So the ranks note, for each CPU,
 * when one of them last let go of it. Where yields keep ending a slice after that, they stop
 * yielding for a time, which doubles for as long as it goes on. */
#ifndef SL_STREAM_YIELD_H
#define SL_STREAM_YIELD_H
#include "base/clock.h"

#include <stdbool.h>

/* Longer than a waiting rank keeps the CPU, and shorter than the kernel's slice. */
enum { SL_SLICE_NS = SL_NS_PER_MS / 2 };

/* Not as the owner: the thread that gets the CPU may be one of ours, and could only block. */
void sl_yield(void);

bool sl_yields_are_dear(int64_t now_ns);

/* As sl_yield, and learns from it. Returns how long the caller was away. */
int64_t sl_yield_timed(int64_t now_ns);

/* Before the caller lets go of its CPU in another way. */
void sl_yield_note_leaving(int64_t now_ns);

#endif
