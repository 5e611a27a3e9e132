#include "mpi/traffic/convoy.h"

#include "base/memory.h"
#include "mpi/p2p/protocol.h"
#include "stream/vote.h"
#include "transport/loss.h"
#include "transport/outsider.h"

#include <stdlib.h>

/* A message from a parent asks, and one from a child answers: with no body, once it has no more. */
static bool is_asked, is_answered, has_gone;
static struct sl_sink answer;

static void note_answered(struct sl_sink *sink SL_UNUSED)
{
    is_answered = true;
}

static struct sl_sink *on_digest(int peer, const void *head SL_UNUSED,
                                 const void *whole_body SL_UNUSED, size_t body_bytes)
{
    if (peer < sl_job.rank) {
        is_asked = true;
        return NULL;
    }
    answer = (struct sl_sink){{body_bytes ? sl_alloc(body_bytes) : NULL, body_bytes, NULL},
                              note_answered};
    is_answered = body_bytes == 0;
    return is_answered ? NULL : &answer;
}

void sl_convoy_start(void)
{
    sl_handlers[SL_HANDLER_DIGEST] = on_digest;
}

/* Returns false if the peer has failed instead. Lowers the flag again. */
static bool await_flag(bool *flag, int peer)
{
    for (struct sl_waiter waiter = {0}; !*flag && !sl_has_failed(peer);)
        sl_engine_step(&waiter);
    bool was_raised = *flag;
    *flag = false;
    return was_raised;
}

static void note_gone(struct sl_parcel *parcel SL_UNUSED)
{
    has_gone = true;
}

static void send_to(int peer, const void *bytes, size_t length)
{
    struct sl_parcel parcel;
    sl_parcel_address(&parcel, SL_HANDLER_DIGEST, &(uint64_t){0}, sizeof(uint64_t),
                      (struct sl_body){(char *)bytes, length, NULL}, note_gone);
    sl_outbox_send(peer, &parcel);
    /* Even what is for a failed peer leaves the outbox. */
    await_flag(&has_gone, SL_NO_PEER);
}

static void send_up(const void *digest, size_t length)
{
    int parent = sl_roll ? 0 : sl_job.rank & (sl_job.rank - 1);
    if (await_flag(&is_asked, parent))
        send_to(parent, digest, length);
}

static void drain(int child, void (*take)(const void *, size_t))
{
    for (bool has_more = true; has_more;) {
        send_to(child, NULL, 0);
        has_more = await_flag(&is_answered, child) && answer.body.bytes > 0;
        if (has_more)
            take(answer.body.start, answer.body.bytes);
        free(answer.body.start);
        answer = (struct sl_sink){0};
    }
}

void sl_convoy_run(const void *own, size_t length, void (*take)(const void *, size_t))
{
    int rank = sl_job.rank;
    take = rank == 0 ? take : send_up;
    take(own, length);
    for (int child = 1; sl_roll && rank == 0 && child < sl_job.size; child++)
        drain(child, take);
    for (int step = 1; !sl_roll && !(rank & step) && rank + step < sl_job.size; step *= 2)
        drain(rank + step, take);
    if (rank != 0)
        send_up(NULL, 0);
    /* A rank that hung up now could lose what it has yet to get through. */
    sl_vote(false);
}
