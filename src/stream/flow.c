#include "stream/flow.h"

#include "base/events.h"
#include "base/futex.h"
#include "base/memory.h"
#include "base/settings.h"
#include "base/text.h"
#include "boot/boot.h"
#include "stream/agent.h"
#include "stream/outbox.h"
#include "transport/outsider.h"

#include <stdlib.h>

enum {
    PAYLOAD_BYTES_PER_ENVELOPE = 128, /* The ratio of the two budgets. */
    ENVELOPE_COST_BYTES = 192,        /* A kept message's record, and its place in the indexes. */
    RELIEF_PART = 256, /* A trickle below this part of a budget in a period is still a stall. */
    GROWTH_PERIOD_NS = SL_NS_PER_S
};

/* Starter credit depends on the job's size alone, so that both sides know it without a word. */
static const struct {
    int32_t in_all, least, most;
} STARTERS[SL_RESOURCE_COUNT] = {
    [SL_PAYLOAD] = {2 * SL_MIB, 256, 256 * SL_KIB},
    [SL_ENVELOPES] = {8192, 4, 1024},
};

struct credit_note {
    uint32_t resource;
    int32_t amount; /* In a recall, what the sender may keep: another job's starter may differ. */
};

struct sl_credit *sl_credits;
struct sl_pool sl_pools[SL_RESOURCE_COUNT];
void (*sl_flow_on_envelopes)(int peer);

static struct {
    int64_t since_ns; /* When the period began; zero before the first stall. */
    int64_t grown_at_ns;
    int64_t released[SL_RESOURCE_COUNT]; /* By then. */
    bool warned;
} stall;

static void send_note(int peer, uint8_t handler, enum sl_resource resource, int32_t amount)
{
    struct credit_note note = {resource, amount};
    sl_outbox_send_urgent(peer, handler, &note, sizeof note);
}

static void send_grant(struct sl_pool *pool, int sender, int32_t amount)
{
    send_note(sender, SL_HANDLER_GRANT, (enum sl_resource)(pool - sl_pools), amount);
}

/* A sender that has gone quiet is likely to be computing. */
static void send_recall(struct sl_pool *pool, int sender)
{
    sl_event_raise((struct sl_event){SL_EVENT_CREDIT_RECALLED, {sender}});
    send_note(sender, SL_HANDLER_RECALL, (enum sl_resource)(pool - sl_pools), pool->terms.starter);
    struct sl_presence *presence = sl_presence_of(sender);
    if (presence) {
        presence->recalls++;
        sl_agent_call(presence, SL_CALL_SUMMONED);
    }
}

static SL_NOTE_HANDLER(on_grant)
{
    const struct credit_note *note = head;
    int32_t *credit = &sl_credits[peer].of[note->resource];
    *credit += note->amount;
    /* A loan is recalled only for the sake of a third rank. */
    if (*credit > sl_pools[note->resource].base && sl_peer_limit() > 2)
        sl_agent_mind_credit();
    if (note->resource == SL_ENVELOPES)
        sl_flow_on_envelopes(peer);
    return NULL;
}

static SL_NOTE_HANDLER(on_recall)
{
    const struct credit_note *note = head;
    int32_t *credit = &sl_credits[peer].of[note->resource];
    int32_t spare = SL_MAX(*credit - note->amount, 0);
    *credit -= spare;
    if (sl_presence_of(peer))
        sl_own_presence->recalls--;
    send_note(peer, SL_HANDLER_GIVE_BACK, note->resource, spare);
    return NULL;
}

static SL_NOTE_HANDLER(on_give_back)
{
    const struct credit_note *note = head;
    sl_pool_take_back(&sl_pools[note->resource], peer, note->amount);
    return NULL;
}

static int64_t usual_budget(enum sl_resource resource)
{
    return sl_settings.budget_bytes / (resource == SL_PAYLOAD ? 1 : PAYLOAD_BYTES_PER_ENVELOPE);
}

static uint64_t payload_budget(void)
{
    return (uint64_t)sl_pools[SL_PAYLOAD].budget;
}

static int32_t starter_in_job_of(int size, enum sl_resource resource)
{
    int32_t even = STARTERS[resource].in_all / size;
    return SL_MIN(SL_MAX(even, STARTERS[resource].least), STARTERS[resource].most);
}

void sl_flow_start(void)
{
    sl_handlers[SL_HANDLER_GRANT] = on_grant;
    sl_handlers[SL_HANDLER_RECALL] = on_recall;
    sl_handlers[SL_HANDLER_GIVE_BACK] = on_give_back;
    sl_credits = sl_resize(NULL, (size_t)sl_job.size, sizeof *sl_credits);
    for (enum sl_resource resource = 0; resource < SL_RESOURCE_COUNT; resource++) {
        int32_t starter = starter_in_job_of(sl_job.size, resource);
        sl_pool_open(
            &sl_pools[resource],
            &(struct sl_pool_terms){.senders = sl_job.size,
                                    .starter = starter,
                                    .budget = usual_budget(resource),
                                    .split_evenly = sl_settings.credits == SL_CREDITS_STATIC,
                                    .grant = send_grant,
                                    .recall = send_recall});
        for (int peer = 0; peer < sl_job.size; peer++)
            sl_credits[peer].of[resource] = starter;
    }
    sl_gauges[SL_BUDGET_BYTES] = payload_budget;
    sl_level_reach(SL_BUDGET_BYTES, payload_budget());
}

void sl_flow_stop(void)
{
    sl_gauges[SL_BUDGET_BYTES] = NULL;
    sl_counters[SL_BUDGET_BYTES] = 0; /* A snapshot may have left the gauge's reading there. */
    for (enum sl_resource resource = 0; resource < SL_RESOURCE_COUNT; resource++)
        sl_pool_close(&sl_pools[resource]);
    free(sl_credits);
    sl_credits = NULL;
}

void sl_flow_grow(int peer_limit)
{
    sl_credits = sl_resize(sl_credits, (size_t)peer_limit, sizeof *sl_credits);
    for (enum sl_resource resource = 0; resource < SL_RESOURCE_COUNT; resource++)
        sl_pool_grow(&sl_pools[resource], peer_limit);
}

void sl_flow_meet(int peer, int job_size)
{
    for (enum sl_resource resource = 0; resource < SL_RESOURCE_COUNT; resource++)
        sl_credits[peer].of[resource] = starter_in_job_of(job_size, resource);
}

bool sl_flow_is_settled(int peer)
{
    return sl_pool_is_settled(&sl_pools[SL_PAYLOAD], peer) &&
           sl_pool_is_settled(&sl_pools[SL_ENVELOPES], peer);
}

void sl_flow_reset(int peer)
{
    for (enum sl_resource resource = 0; resource < SL_RESOURCE_COUNT; resource++)
        sl_pool_reset(&sl_pools[resource], peer);
}

static void keep(struct sl_pool *pool, int peer, int32_t amount)
{
    bool is_low = sl_pool_charge(pool, peer, amount);
    sl_pool_hold(pool, peer, amount);
    if (is_low)
        sl_pool_settle(pool, peer, 0);
}

void sl_flow_keep(int peer, size_t payload_bytes)
{
    sl_count_up(SL_MESSAGES_RECEIVED, 1);
    sl_count_up(SL_BYTES_RECEIVED, payload_bytes);
    keep(&sl_pools[SL_ENVELOPES], peer, 1);
    if (payload_bytes)
        keep(&sl_pools[SL_PAYLOAD], peer, (int32_t)payload_bytes);
}

void sl_flow_release(int peer, size_t payload_bytes)
{
    sl_pool_release(&sl_pools[SL_ENVELOPES], peer, 1);
    if (payload_bytes)
        sl_pool_release(&sl_pools[SL_PAYLOAD], peer, (int64_t)payload_bytes);
}

static int64_t cost_bytes(enum sl_resource resource)
{
    return resource == SL_PAYLOAD ? 1 : ENVELOPE_COST_BYTES;
}

/* Both together, base shares included. */
static int64_t budgets_bytes(void)
{
    int64_t bytes = 0;
    for (enum sl_resource resource = 0; resource < SL_RESOURCE_COUNT; resource++) {
        const struct sl_pool *pool = &sl_pools[resource];
        bytes += (pool->budget + (int64_t)pool->base * pool->terms.senders) * cost_bytes(resource);
    }
    return bytes;
}

static int64_t ceiling_bytes(void)
{
    return SL_MIN(sl_settings.budget_ceiling_bytes, sl_settings.budget_limit_bytes);
}

static int64_t headroom_bytes(void)
{
    return SL_MAX(ceiling_bytes() - budgets_bytes(), 0);
}

int64_t sl_flow_room_below_limit(enum sl_resource resource)
{
    return (sl_settings.budget_limit_bytes - budgets_bytes()) / cost_bytes(resource);
}

bool sl_flow_could_hold(size_t payload_bytes)
{
    return (int64_t)payload_bytes <= sl_pools[SL_PAYLOAD].budget + headroom_bytes();
}

void sl_flow_note_growth(void)
{
    sl_level_reach(SL_BUDGET_BYTES, payload_budget());
    sl_event_raise((struct sl_event){SL_EVENT_BUDGET_RAISED,
                                     {sl_pools[SL_PAYLOAD].budget, sl_pools[SL_ENVELOPES].budget}});
}

/* Returns false at the ceiling. */
static bool grow(enum sl_resource resource)
{
    int64_t amount = SL_MIN(usual_budget(resource), headroom_bytes() / cost_bytes(resource));
    sl_pool_raise(&sl_pools[resource], amount);
    if (amount > 0)
        sl_flow_note_growth();
    return amount > 0;
}

static void warn_of_ceiling(void)
{
    char ceiling[SL_BYTES_TEXT];
    if (!stall.warned)
        sl_warn(
            "messages that this rank has not asked for have reached the ceiling of %s, so their "
            "senders wait; if the program needs more buffering, raise SLUICE_BUDGET_%s",
            sl_format_bytes(ceiling_bytes(), ceiling),
            ceiling_bytes() < sl_settings.budget_ceiling_bytes ? "LIMIT" : "CEILING");
    stall.warned = true;
}

/* Senders get a period to take up what the budgets have grown by. */
static void lower_unused_growth(void)
{
    if (stall.grown_at_ns == 0 || sl_now_ns() < stall.grown_at_ns + GROWTH_PERIOD_NS)
        return;
    stall.grown_at_ns = 0;
    for (enum sl_resource resource = 0; resource < SL_RESOURCE_COUNT; resource++)
        sl_pool_lower(&sl_pools[resource]);
}

static void start_period(int64_t now_ns)
{
    stall.since_ns = now_ns;
    for (enum sl_resource resource = 0; resource < SL_RESOURCE_COUNT; resource++)
        stall.released[resource] = sl_pools[resource].released;
}

static bool is_being_relieved(void)
{
    for (enum sl_resource resource = 0; resource < SL_RESOURCE_COUNT; resource++)
        if (sl_pools[resource].released - stall.released[resource] >
            usual_budget(resource) / RELIEF_PART)
            return true;
    return false;
}

int64_t sl_flow_stalled(enum sl_want want)
{
    struct sl_pool *payload = &sl_pools[SL_PAYLOAD], *envelopes = &sl_pools[SL_ENVELOPES];
    /* Room that was collecting for a larger grant is better lent now. Payloads that already wait
     * come before new credit. */
    sl_pool_serve(envelopes);
    if (want != SL_WANT_SHORT_PAYLOAD)
        sl_pool_serve(payload);
    if (payload->starved)
        want = SL_WANT_SHORT_PAYLOAD;
    if (want == SL_WANT_NOTHING && !envelopes->starved) {
        lower_unused_growth();
        return SL_FOREVER;
    }

    int64_t now_ns = sl_now_ns();
    if (stall.since_ns == 0 || is_being_relieved())
        start_period(now_ns);
    if (now_ns < stall.since_ns + GROWTH_PERIOD_NS)
        return stall.since_ns + GROWTH_PERIOD_NS - now_ns;

    start_period(now_ns);
    stall.grown_at_ns = now_ns;
    if (envelopes->starved && !grow(SL_ENVELOPES))
        warn_of_ceiling();
    if (want != SL_WANT_NOTHING && !grow(SL_PAYLOAD) && want == SL_WANT_SHORT_PAYLOAD)
        warn_of_ceiling();
    return 0;
}
