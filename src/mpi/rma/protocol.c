#include "mpi/rma/protocol.h"

struct note_head {
    uint32_t window;
    uint32_t note; /* enum sl_rma_note */
};

struct sl_win *sl_win_named(int peer, uint32_t index, struct sl_target **sender)
{
    struct sl_win *win = sl_table_find(&sl_wins, index);
    int rank = win && win->controls ? sl_group_find(win->comm->group, peer) : SL_UNDEFINED;
    if (rank == SL_UNDEFINED)
        sl_die("rank %d has used a window that this rank has freed", peer);
    *sender = &win->targets[rank];
    return win;
}

void sl_send_rma_note(const struct sl_target *target, enum sl_rma_note note)
{
    struct note_head head = {target->index, note};
    sl_outbox_send_note(target->peer, SL_HANDLER_RMA_NOTE, &head, sizeof head);
}

static SL_NOTE_HANDLER(on_note)
{
    const struct note_head *note = head;
    struct sl_target *sender = NULL;
    struct sl_win *win = note->note == SL_NOTE_RELEASED ? sl_table_find(&sl_wins, note->window)
                                                        : sl_win_named(peer, note->window, &sender);
    if (note->note == SL_NOTE_POSTED)
        sender->posts++;
    else if (note->note == SL_NOTE_COMPLETED)
        win->completions_due--;
    else if (win)
        sl_on_lock_note(win, sender, note->note);
    return NULL;
}

void sl_rma_start(void)
{
    sl_handlers[SL_HANDLER_RMA_PIECE] = sl_on_rma_piece;
    sl_handlers[SL_HANDLER_RMA_REPLY] = sl_on_rma_reply;
    sl_handlers[SL_HANDLER_RMA_NOTE] = on_note;
}
