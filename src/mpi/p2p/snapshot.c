#include "mpi/p2p/snapshot.h"

#include "base/clock.h"
#include "mpi/p2p/receive.h"
#include "mpi/p2p/unexpected.h"
#include "stream/flow.h"
#include "transport/outsider.h"

enum { PERIOD_NS = 10 * SL_NS_PER_MS, MOST_PLACES_SEARCHED = 4096 };

static int64_t due_ns = INT64_MAX;

static void list(struct sl_logged_queue *queue, struct sl_key key, int peer, size_t bytes,
                 enum sl_logged_stage stage)
{
    if (queue->listed_count < SL_LOGGED_TRANSFERS)
        queue->some[queue->listed_count++] =
            (struct sl_logged_transfer){key.context, bytes, peer, key.tag, (int32_t)stage};
}

static void list_receive(struct sl_logged_queue *queue, struct sl_entry *entry)
{
    const struct sl_request *request = SL_CONTAINER_OF(entry, struct sl_request, receive.entry);
    list(queue, entry->key, request->peer, request->bytes, SL_STAGE_POSTED);
}

static void list_kept(struct sl_logged_queue *queue, struct sl_entry *entry)
{
    const struct sl_unexpected *message = SL_CONTAINER_OF(entry, struct sl_unexpected, entry);
    list(queue, entry->key, message->peer, message->bytes,
         message->state == SL_BODY_HERE ? SL_STAGE_KEPT : SL_STAGE_BODY_AT_SENDER);
}

static void list_oldest(struct sl_logged_queue *logged, const struct sl_queue *queue,
                        void (*list_entry)(struct sl_logged_queue *, struct sl_entry *))
{
    logged->count += queue->count;
    uint32_t end = SL_MIN(queue->end, queue->first + MOST_PLACES_SEARCHED);
    for (uint32_t i = queue->first; i < end && logged->listed_count < SL_LOGGED_TRANSFERS; i++)
        if (queue->entries[i])
            list_entry(logged, queue->entries[i]);
}

static bool is_unfinished_send(const struct sl_request *request)
{
    return request && request->kind >= SL_STANDARD_SEND && request->kind <= SL_SYNCHRONOUS_SEND &&
           sl_request_is_pending(request);
}

static void list_sends(struct sl_logged_queue *queue)
{
    for (uint32_t i = 0; i < SL_MIN(sl_requests.made_count, MOST_PLACES_SEARCHED); i++) {
        const struct sl_request *send = sl_table_find(&sl_requests, SL_TABLE_CHUNK + i);
        if (!is_unfinished_send(send))
            continue;
        queue->count++;
        list(queue, send->send.key, send->peer, send->bytes,
             send->state == SL_QUEUED    ? SL_STAGE_NO_CREDIT
             : send->state == SL_OFFERED ? SL_STAGE_OFFERED
                                         : SL_STAGE_MOVING);
    }
}

static struct sl_logged_credit credit_with(int peer)
{
    const struct sl_account *envelopes = &sl_pools[SL_ENVELOPES].accounts[peer];
    const struct sl_account *payload = &sl_pools[SL_PAYLOAD].accounts[peer];
    return (struct sl_logged_credit){.peer = peer,
                                     .own_envelopes = sl_credits[peer].of[SL_ENVELOPES],
                                     .own_bytes = sl_credits[peer].of[SL_PAYLOAD],
                                     .lent_envelopes = envelopes->credit,
                                     .lent_bytes = payload->credit,
                                     .held_envelopes = envelopes->held,
                                     .held_bytes = payload->held};
}

/* Where to write the next of a list. Once that is full, only telling ones replace others. */
static int place_for(uint32_t *count, uint32_t *replaced, bool is_telling)
{
    if ((*count)++ < SL_LOGGED_PEERS)
        return (int)*count - 1;
    return is_telling ? (int)((*replaced)++ % SL_LOGGED_PEERS) : -1;
}

static void list_credits(struct sl_snapshot *snapshot)
{
    uint32_t replaced = 0;
    for (int peer = 0, limit = sl_peer_limit(); peer < limit; peer++) {
        if (!(sl_tallies[peer].sent | sl_tallies[peer].arrived))
            continue;
        struct sl_logged_credit credit = credit_with(peer);
        int place = place_for(&snapshot->credit_count, &replaced,
                              credit.own_envelopes <= 0 || credit.held_envelopes > 0);
        if (place >= 0)
            snapshot->credits[place] = credit;
    }
}

static void list_connections(struct sl_snapshot *snapshot)
{
    uint32_t replaced = 0;
    for (int peer = 0, limit = sl_transport_polls_network() ? sl_peer_limit() : 0; peer < limit;
         peer++) {
        struct sl_logged_connection connection = {.peer = peer};
        if (!sl_transport_describe(&connection))
            continue;
        int place = place_for(&snapshot->connection_count, &replaced,
                              connection.state != SL_LINK_OPEN || connection.unsent_bytes > 0);
        if (place >= 0)
            snapshot->connections[place] = connection;
    }
}

static void take(void)
{
    /* A thread may fail outside the engine, and then has to make do with the last one. */
    if (sl_visitor.depth == 0)
        return;
    struct sl_snapshot snapshot = {.taken_ns = sl_now_ns()};
    list_oldest(&snapshot.queues[SL_LOGGED_RECEIVES], &sl_posted_receives.exact, list_receive);
    list_oldest(&snapshot.queues[SL_LOGGED_RECEIVES], &sl_posted_receives.wild, list_receive);
    list_oldest(&snapshot.queues[SL_LOGGED_KEPT], &sl_unexpected_messages, list_kept);
    list_sends(&snapshot.queues[SL_LOGGED_SENDS]);
    list_credits(&snapshot);
    list_connections(&snapshot);
    sl_logbook.now.snapshot = snapshot;
    sl_logbook_note_code(sl_logbook.now.call.site);
    for (uint32_t i = 0; i < sl_logbook.now.waits.count; i++)
        sl_logbook_note_code(sl_logbook.now.waits.notes[i].call.site);
    for (int counter = 0; counter < SL_COUNTER_COUNT; counter++)
        if (sl_gauges[counter])
            sl_counters[counter] = sl_gauges[counter]();
}

void sl_snapshot_if_due(void)
{
    int64_t now_ns = sl_roughly_now_ns();
    if (now_ns < due_ns)
        return;
    due_ns = now_ns + PERIOD_NS;
    take();
}

void sl_snapshots_start(void)
{
    due_ns = sl_roughly_now_ns() + PERIOD_NS;
    sl_logbook_refresh = take;
}

void sl_snapshots_stop(void)
{
    due_ns = INT64_MAX;
    sl_logbook_refresh = NULL;
}
