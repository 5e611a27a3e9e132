#include "inspect/inbox.h"

#include "base/memory.h"
#include "launch/plan.h"

#include <stdlib.h>
#include <string.h>

/* It is all zero between two copies: clearing the whole for each would take too long. */
static struct sl_logbook logbook;

static void apply(const struct sl_buffer *copy, bool clears)
{
    uint32_t place[2]; /* An offset and a length. */
    for (size_t at = 0; copy->length - at >= sizeof place; at += place[1]) {
        memcpy(place, copy->bytes + at, sizeof place);
        at += sizeof place;
        if (place[1] > copy->length - at || (uint64_t)place[0] + place[1] > sizeof logbook)
            return;
        if (clears)
            memset((char *)&logbook + place[0], 0, place[1]);
        else
            memcpy((char *)&logbook + place[0], copy->bytes + at, place[1]);
    }
}

static void deliver(struct sl_inbox *inbox, struct sl_buffer *copy)
{
    apply(copy, false);
    if (logbook.layout && logbook.layout != SL_LOGBOOK_LAYOUT)
        inbox->has_met_stranger = true;
    else if (logbook.layout && logbook.rank >= 0 && logbook.rank < logbook.size)
        inbox->reader->take(inbox->reader->context, &logbook);
    apply(copy, true);
    sl_buffer_clear(copy);
}

void sl_inbox_take(struct sl_inbox *inbox, struct sl_launch_link *link)
{
    if (!inbox->unfinished) {
        inbox->unfinished = sl_alloc_zeroed(SL_MAX_RANKS, sizeof *inbox->unfinished);
        inbox->has_answered = sl_alloc_zeroed(SL_MAX_RANKS, sizeof *inbox->has_answered);
    }
    for (struct sl_link_message piece; sl_link_next(link, &piece);) {
        if (piece.kind != SL_LOGBOOK || piece.rank < 0 || piece.rank >= SL_MAX_RANKS)
            continue;
        sl_buffer_append(&inbox->unfinished[piece.rank], piece.bytes, piece.length);
        if (piece.length == 0) {
            inbox->has_answered[piece.rank] = true;
            deliver(inbox, &inbox->unfinished[piece.rank]);
        }
    }
}

void sl_inbox_take_slot(struct sl_inbox *inbox, struct sl_slot slot)
{
    struct sl_buffer copy = sl_copy_make(slot, inbox->reader->wants_peers, (struct sl_exit){0});
    deliver(inbox, &copy);
}

bool sl_inbox_has_heard_from(const struct sl_inbox *inbox, int rank)
{
    return inbox->has_answered && rank >= 0 && rank < SL_MAX_RANKS && inbox->has_answered[rank];
}

void sl_inbox_release(struct sl_inbox *inbox)
{
    for (int rank = 0; inbox->unfinished && rank < SL_MAX_RANKS; rank++)
        if (inbox->unfinished[rank].storage)
            sl_buffer_clear(&inbox->unfinished[rank]);
    free(inbox->unfinished);
    free(inbox->has_answered);
    inbox->unfinished = NULL;
    inbox->has_answered = NULL;
}
