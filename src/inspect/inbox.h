/* Makes logbooks again of the copies that come over a link (launch/copies.h). */
#ifndef SL_INSPECT_INBOX_H
#define SL_INSPECT_INBOX_H
#include "inspect/live.h"
#include "launch/copies.h"

/* Set the reader, and zero the rest. */
struct sl_inbox {
    const struct sl_logbook_reader *reader;
    struct sl_buffer *unfinished; /* For each rank. */
    bool *has_answered;
    bool has_met_stranger; /* A logbook of another release, which was dropped. */
};

/* Takes all the whole messages that the link has read. */
void sl_inbox_take(struct sl_inbox *inbox, struct sl_launch_link *link);

/* Takes a slot that this process can read itself. */
void sl_inbox_take_slot(struct sl_inbox *inbox, struct sl_slot slot);

/* False for a rank of which nothing has come, not even that it has no logbook. */
bool sl_inbox_has_heard_from(const struct sl_inbox *inbox, int rank);

void sl_inbox_release(struct sl_inbox *inbox);

#endif
