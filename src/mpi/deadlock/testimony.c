#include "mpi/deadlock/testimony.h"

#include "boot/boot.h"
#include "mpi/p2p/unexpected.h"

static enum sl_near_miss how_near(const struct sl_unexpected *message,
                                  const struct sl_wait_note *note)
{
    struct sl_key key = message->entry.key;
    if (sl_key_is_collective(key))
        return SL_NO_NEAR_MISS;
    bool same_comm = key.context == note->context;
    bool same_peer = note->peer == SL_WAIT_ANY || note->peer == message->peer;
    bool same_tag = note->tag == SL_WAIT_ANY || note->tag == key.tag;
    if (note->kind != SL_NEED_MESSAGE || same_comm + same_peer + same_tag != 2)
        return same_comm || note->kind == SL_NEED_FINALIZE ? SL_MISS_UNRELATED : SL_NO_NEAR_MISS;
    return !same_tag ? SL_MISS_BY_TAG : !same_comm ? SL_MISS_BY_COMM : SL_MISS_BY_SOURCE;
}

static void find_near_miss(struct sl_testimony *testimony)
{
    const struct sl_queue *queue = &sl_unexpected_messages;
    for (uint32_t place = queue->first; place < queue->end; place++) {
        if (!queue->entries[place])
            continue;
        const struct sl_unexpected *message =
            SL_CONTAINER_OF(queue->entries[place], struct sl_unexpected, entry);
        int32_t near_miss = (int32_t)how_near(message, &testimony->note);
        if (near_miss > testimony->near_miss) {
            testimony->near_miss = near_miss;
            testimony->held_peer = message->peer;
            testimony->held_tag = message->entry.key.tag;
        }
    }
}

struct handler_search {
    struct sl_need_visitor visitor;
    const struct sl_errhandler *handler;
};

static void note_handler(struct sl_need_visitor *visitor, struct sl_need need)
{
    struct handler_search *search = SL_CONTAINER_OF(visitor, struct handler_search, visitor);
    if (need.comm && !search->handler)
        search->handler = (need.comm->acts_for ? need.comm->acts_for : &need.comm->errors)->handler;
}

void sl_testify(const struct sl_await *await, const bool *is_member, struct sl_testimony *testimony)
{
    struct handler_search search = {.visitor.visit = note_handler};
    await->class->visit_needs(await->object, &search.visitor);
    *testimony =
        (struct sl_testimony){.rank = sl_job.rank,
                              .is_fatal = search.handler && search.handler != SL_ERRORS_RETURN &&
                                          sl_object_is_predefined(&search.handler->object),
                              .await_number = await->number};
    sl_await_describe(await, is_member, &testimony->note);
    if (await->call.number != SL_NO_CALL)
        sl_site_locate(await->call.site, &testimony->site);
    find_near_miss(testimony);
}
