#include "base/waits.h"

#include "base/call.h"

/* What stands before the peer, and after it. */
static const struct {
    const char *before, *after;
    bool has_tag;
} PHRASES[SL_NEED_KIND_COUNT] = {
    [SL_NEED_MESSAGE] = {"a message from ", "", true},
    [SL_NEED_RECEIVE] = {"", " to receive its message", true},
    [SL_NEED_CREDIT] = {"", " to make room for its message", true},
    [SL_NEED_COLLECTIVE] = {"", " to take part in a collective", false},
    [SL_NEED_PARTITIONS] = {"the rest of a partitioned transfer with ", "", false},
    [SL_NEED_LOCK] = {"the lock of ", "", false},
    [SL_NEED_POST] = {"", " to call MPI_Win_post", false},
    [SL_NEED_COMPLETE] = {"its origins to call MPI_Win_complete", NULL, false},
    [SL_NEED_FINALIZE] = {"the other ranks to finalize", NULL, false},
};

static void print_peer(FILE *out, const struct sl_wait_note *note, const char *peer_words)
{
    if (peer_words)
        fputs(peer_words, out);
    else if (note->peer == SL_WAIT_ANY)
        fputs("any rank", out);
    else if (note->comm_rank == note->peer)
        fprintf(out, "rank %d", note->peer);
    else
        fprintf(out, "rank %d (its rank %d)", note->peer, note->comm_rank);
}

void sl_wait_note_print(FILE *out, const struct sl_wait_note *note, const char *peer_words)
{
    const char *call = sl_call_name(note->call.number);
    fprintf(out, "in %s", call ? call : note->kind == SL_NEED_FINALIZE ? "exit" : "the library");
    if (note->kind <= SL_NEED_UNKNOWN || note->kind >= SL_NEED_KIND_COUNT)
        return;
    fprintf(out, ", for %s", PHRASES[note->kind].before);
    if (PHRASES[note->kind].after) {
        print_peer(out, note, peer_words);
        fputs(PHRASES[note->kind].after, out);
    }
    if (PHRASES[note->kind].has_tag && note->tag == SL_WAIT_ANY)
        fputs(" with any tag", out);
    else if (PHRASES[note->kind].has_tag)
        fprintf(out, " with tag %d", note->tag);
    if (*note->comm)
        fprintf(out, " on %.*s", (int)sizeof note->comm, note->comm);
    if (note->other_needs > 0)
        fprintf(out, ", %s %d more", note->needs_all ? "and" : "or one of", note->other_needs);
}
