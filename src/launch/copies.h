/* Copies of logbooks, as they travel from a shelf to whoever has asked for them.
 *
 * A copy is a row of stretches, each an offset, a length and that many bytes; all else is zero. It
 * goes in one or more SL_LOGBOOK messages, and then comes one with no bytes. */
#ifndef SL_LAUNCH_COPIES_H
#define SL_LAUNCH_COPIES_H
#include "base/shelf.h"
#include "launch/link.h"

/* How a rank's process ended, as its parent saw it. Zeroed, it has not. */
struct sl_exit {
    int64_t at_ns;
    int wait_status;
    int64_t memory_limit; /* As in struct sl_reading. */
};

/* Once the ranks are started: what the kernel has killed for memory so far was none of them. */
void sl_exits_expect(void);

/* For a rank that has just been reaped. */
struct sl_exit sl_exit_now(int wait_status);

/* The members before `host`, valid until the next call; or NULL unless the slot has the logbook of
 * a rank of this release that has finished MPI_Init. */
const struct sl_logbook *sl_slot_glance(struct sl_slot slot);

struct sl_buffer sl_copy_make(struct sl_slot slot, bool with_peers, struct sl_exit exit);

/* Queues the answer to an SL_ASK or SL_ASK_ALL, for the rank that the question names. */
void sl_copy_send(struct sl_launch_link *link, struct sl_link_message question, struct sl_slot slot,
                  struct sl_exit exit);

/* A link whose messages gather in `unsent`, for sl_copies_to_file. */
struct sl_launch_link sl_copies_open_file(void);

/* Returns a descriptor from which the link's messages can be read, or -1. The link still owns it.
 */
int sl_copies_to_file(struct sl_launch_link *link);

#endif
