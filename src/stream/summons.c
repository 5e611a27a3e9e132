#include "stream/summons.h"

#include "base/clock.h"
#include "base/compiler.h"
#include "base/list.h"
#include "base/memory.h"
#include "boot/boot.h"
#include "stream/agent.h"
#include "transport/presence.h"

#include <stdlib.h>

enum {
    /* A look takes a cache line from its peer, so a rank that is not about to sleep takes few. */
    LOOKS_AT_A_TIME = 8,
    /* A rank that copies a long piece also stops running its engine for about this long. */
    PATIENCE_NS = 30 * SL_NS_PER_US
};

static struct expected {
    struct sl_link link;
    int count;
    uint32_t runs; /* The peer's, which have stood still since `since_ns`. */
    bool is_summoned;
    int64_t since_ns; /* Zero before the first look. */
} * by_rank;
static struct sl_list expected;

void sl_summons_expect(int peer)
{
    if (!sl_presence_of(peer))
        return;
    struct expected *entry = &by_rank[peer];
    entry->since_ns = 0;
    if (entry->count++ == 0)
        sl_list_append(&expected, &entry->link);
}

void sl_summons_forget(int peer)
{
    if (sl_presence_of(peer) && by_rank[peer].count > 0 && --by_rank[peer].count == 0)
        sl_list_remove(&expected, &by_rank[peer].link);
}

void sl_summons_give_up(int peer)
{
    if (!sl_presence_of(peer) || by_rank[peer].count == 0)
        return;
    by_rank[peer].count = 0;
    sl_list_remove(&expected, &by_rank[peer].link);
}

static void review(struct expected *entry, int64_t now_ns, bool is_last)
{
    struct sl_presence *presence = sl_presence_of((int)(entry - by_rank));
    if (entry->since_ns == 0 || sl_presence_has_attended(presence, entry->runs)) {
        entry->runs = sl_presence_runs(presence);
        entry->since_ns = now_ns;
        entry->is_summoned = false;
    } else if (!entry->is_summoned && (is_last || now_ns - entry->since_ns > PATIENCE_NS)) {
        entry->is_summoned = true;
        sl_agent_call(presence, SL_CALL_SUMMONED);
    }
}

void sl_summons_review(bool is_last)
{
    int64_t now_ns = expected.first ? sl_now_ns() : 0;
    const struct sl_link *end = NULL; /* The first that has gone to the back. */
    for (int looks = 0; expected.first != end && (is_last || looks < LOOKS_AT_A_TIME); looks++) {
        struct sl_link *link = expected.first;
        review(SL_CONTAINER_OF(link, struct expected, link), now_ns, is_last);
        sl_list_remove_first(&expected);
        sl_list_append(&expected, link);
        end = end ? end : link;
    }
}

void sl_summons_start(void)
{
    by_rank = sl_alloc_zeroed((size_t)sl_job.size, sizeof *by_rank);
}

void sl_summons_stop(void)
{
    free(by_rank);
    by_rank = NULL;
    expected = (struct sl_list){0};
}
