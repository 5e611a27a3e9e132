#include "stream/summons.h"

#include "base/clock.h"
#include "base/compiler.h"
#include "stream/agent.h"
#include "transport/presence.h"

enum {
    MOST_EXPECTED = 8,
    /* A rank that copies a long piece also stops running its engine for about this long. */
    PATIENCE_NS = 30 * SL_NS_PER_US
};

static struct expected {
    int peer, count;
    uint32_t runs; /* The peer's, which have stood still since `since_ns`. */
    bool is_summoned;
    int64_t since_ns; /* Zero before the first look. */
} expected[MOST_EXPECTED];
static int expected_count;

static struct expected *find(int peer)
{
    for (int i = 0; i < expected_count; i++)
        if (expected[i].peer == peer)
            return &expected[i];
    return NULL;
}

void sl_summons_expect(int peer)
{
    struct expected *entry = find(peer);
    if (entry)
        *entry = (struct expected){.peer = peer, .count = entry->count + 1};
    else if (expected_count < MOST_EXPECTED && sl_presence_of(peer))
        expected[expected_count++] = (struct expected){.peer = peer, .count = 1};
}

void sl_summons_forget(int peer)
{
    struct expected *entry = find(peer);
    if (entry && --entry->count == 0)
        *entry = expected[--expected_count];
}

void sl_summons_give_up(int peer)
{
    struct expected *entry = find(peer);
    if (entry)
        *entry = expected[--expected_count];
}

static void review(struct expected *entry, int64_t now_ns, bool is_last)
{
    struct sl_presence *presence = sl_presence_of(entry->peer);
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
    int64_t now_ns = expected_count ? sl_now_ns() : 0;
    for (int i = 0; i < expected_count; i++)
        review(&expected[i], now_ns, is_last);
}

void sl_summons_stop(void)
{
    expected_count = 0;
}
