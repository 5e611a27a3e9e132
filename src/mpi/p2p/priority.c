#include "mpi/p2p/priority.h"

#include "base/memory.h"
#include "base/text.h"
#include "mpi/info/info.h"
#include "mpi/p2p/protocol.h"

#include <stdlib.h>

/* Those that are not normal, of which a program has few. */
static struct ranking {
    const struct sl_comm *comm;
    enum sl_priority priority;
} * rankings;
static size_t count;

sl_status sl_priority_by_info(const struct sl_info *info, enum sl_priority *priority)
{
    static const char *const names[] = {[SL_PRIORITY_LOW] = "low",
                                        [SL_PRIORITY_NORMAL] = "normal",
                                        [SL_PRIORITY_HIGH] = "high",
                                        NULL};
    const char *text = sl_info_find(info, SL_PRIORITY_KEY);
    if (!text)
        return SL_OK;
    int position = sl_find_word(text, names);
    if (position < 0)
        return sl_fail(SL_ERR_INFO_VALUE,
                       SL_PRIORITY_KEY " is '%.32s', but must be low, normal or high", text);
    *priority = (enum sl_priority)position;
    return SL_OK;
}

static enum sl_priority priority_in(uint64_t context)
{
    for (size_t i = 0; i < count; i++)
        if (context - rankings[i].comm->context < SL_CONTEXTS_PER_COMM)
            return rankings[i].priority;
    return SL_PRIORITY_NORMAL;
}

static enum sl_priority priority_of_request(uint32_t index)
{
    const struct sl_request *request = sl_table_find(&sl_requests, index);
    return request && request->comm ? priority_in(request->comm->context) : SL_PRIORITY_NORMAL;
}

static enum sl_priority priority_of(uint8_t handler, const void *head)
{
    const struct sl_answer *answer = head;
    switch (handler) {
    case SL_HANDLER_EAGER:
    case SL_HANDLER_SIGNED:
    case SL_HANDLER_OFFER:
        return priority_in(((const struct sl_key *)head)->context);
    case SL_HANDLER_ACCEPT:
        return answer->bytes > 0 ? priority_of_request(answer->receive) : SL_PRIORITY_NORMAL;
    case SL_HANDLER_DATA:
        return priority_of_request(answer->send);
    default:
        return SL_PRIORITY_NORMAL;
    }
}

static void reset_priority(struct sl_comm *comm)
{
    sl_priority_set(comm, SL_PRIORITY_NORMAL);
}

void sl_priority_set(struct sl_comm *comm, enum sl_priority priority)
{
    comm->close_part[SL_PRIORITY_PART] = reset_priority;
    for (size_t i = 0; i < count; i++)
        if (rankings[i].comm == comm)
            rankings[i] = rankings[--count];
    if (priority != SL_PRIORITY_NORMAL) {
        rankings = sl_resize(rankings, count + 1, sizeof *rankings);
        rankings[count++] = (struct ranking){comm, priority};
    }
    if (count == 0) {
        free(rankings);
        rankings = NULL;
    }
    sl_transport_priority_of = count > 0 ? priority_of : NULL;
}
