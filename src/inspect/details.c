/* The bulk of a rank's description. */
#include "base/events.h"
#include "inspect/describe.h"
#include "inspect/fields.h"

#include <string.h>

static const char *const QUEUES[SL_LOGGED_QUEUES] = {
    [SL_LOGGED_RECEIVES] = "receives", [SL_LOGGED_KEPT] = "kept", [SL_LOGGED_SENDS] = "sends"};

static const char *const STAGES[SL_STAGE_COUNT] = {
    [SL_STAGE_POSTED] = "posted",
    [SL_STAGE_KEPT] = "arrived",
    [SL_STAGE_BODY_AT_SENDER] = "body at the sender",
    [SL_STAGE_NO_CREDIT] = "no credit",
    [SL_STAGE_OFFERED] = "offered",
    [SL_STAGE_MOVING] = "moving",
};

static const char *const LINK_STATES[SL_LINK_STATE_COUNT] = {
    [SL_LINK_CONNECTING] = "connecting", [SL_LINK_OPEN] = "open", [SL_LINK_ENDED] = "ended"};

static const char *word_for(int32_t value, const char *const *words, int count)
{
    return value >= 0 && value < count ? words[value] : "unknown";
}

static json_t *describe_counters(const struct sl_moment *moment)
{
    json_t *counters = json_object();
    for (int i = 0; i < SL_COUNTER_COUNT; i++)
        json_object_set_new(counters, sl_counter_table[i].name,
                            json_integer((json_int_t)moment->counters[i]));
    return counters;
}

static json_t *describe_events(struct sl_sighting view)
{
    json_t *events = json_array();
    uint64_t count = view.moment->event_count;
    for (uint64_t i = count - SL_MIN(count, SL_LOGGED_EVENTS); i < count; i++) {
        const struct sl_logged_event *logged = &view.moment->events[i % SL_LOGGED_EVENTS];
        if (logged->type < 0 || logged->type >= SL_LOGGED_EVENT_TYPES)
            continue;
        const struct sl_event_row *row = &sl_event_table[logged->type];
        json_t *event = json_pack("{sf ss}", "seconds_before", sl_view_age_s(view, logged->at_ns),
                                  "event", row->name);
        for (int element = 0; row->elements[element]; element++)
            json_object_set_new(event, row->elements[element],
                                json_integer(logged->elements[element]));
        json_array_append_new(events, event);
    }
    return events;
}

static json_t *number_or_any(int32_t number)
{
    return number < 0 ? json_string("any") : json_integer(number);
}

/* Collectives use a communicator's odd contexts. */
static json_t *describe_transfer(const struct sl_logged_transfer *transfer)
{
    return json_pack("{so so sI so sb ss}", "peer", number_or_any(transfer->peer), "tag",
                     number_or_any(transfer->tag), "bytes", (json_int_t)transfer->bytes, "context",
                     json_sprintf("%jx", (uintmax_t)transfer->context), "collective",
                     (int)(transfer->context & 1), "stage",
                     word_for(transfer->stage, STAGES, SL_STAGE_COUNT));
}

static json_t *some_of(uint32_t count, json_t *listed)
{
    return json_pack("{sI so}", "count", (json_int_t)count, "listed", listed);
}

static json_t *describe_queues(const struct sl_snapshot *snapshot)
{
    json_t *queues = json_object();
    for (int kind = 0; kind < SL_LOGGED_QUEUES; kind++) {
        const struct sl_logged_queue *queue = &snapshot->queues[kind];
        json_t *listed = json_array();
        for (uint32_t i = 0; i < SL_MIN(queue->listed_count, SL_LOGGED_TRANSFERS); i++)
            json_array_append_new(listed, describe_transfer(&queue->some[i]));
        json_object_set_new(queues, QUEUES[kind], some_of(queue->count, listed));
    }
    return queues;
}

static json_t *describe_credits(const struct sl_snapshot *snapshot)
{
    json_t *listed = json_array();
    for (uint32_t i = 0; i < SL_MIN(snapshot->credit_count, SL_LOGGED_PEERS); i++) {
        const struct sl_logged_credit *credit = &snapshot->credits[i];
        json_array_append_new(listed,
                              json_pack("{si si si si si sI sI}", "peer", credit->peer,
                                        "own_envelopes", credit->own_envelopes, "own_bytes",
                                        credit->own_bytes, "lent_envelopes", credit->lent_envelopes,
                                        "lent_bytes", credit->lent_bytes, "held_envelopes",
                                        (json_int_t)credit->held_envelopes, "held_bytes",
                                        (json_int_t)credit->held_bytes));
    }
    return some_of(snapshot->credit_count, listed);
}

static json_t *describe_connections(const struct sl_snapshot *snapshot)
{
    json_t *listed = json_array();
    for (uint32_t i = 0; i < SL_MIN(snapshot->connection_count, SL_LOGGED_PEERS); i++) {
        const struct sl_logged_connection *connection = &snapshot->connections[i];
        json_array_append_new(
            listed, json_pack("{si ss sI}", "peer", connection->peer, "state",
                              word_for(connection->state, LINK_STATES, SL_LINK_STATE_COUNT),
                              "unsent_bytes", (json_int_t)connection->unsent_bytes));
    }
    return some_of(snapshot->connection_count, listed);
}

static json_t *describe_settings(const struct sl_logbook *logbook)
{
    char lines[sizeof logbook->settings + 1] = "", *rest = lines;
    memcpy(lines, logbook->settings, sizeof logbook->settings);
    json_t *settings = json_object();
    for (char *value; (value = strsep(&rest, "\n"));) {
        const char *name = strsep(&value, "=");
        if (value)
            json_object_set_new(settings, name, sl_json_text(value, strlen(value)));
    }
    return settings;
}

void sl_describe_details(struct sl_sighting view, json_t *rank)
{
    const struct sl_snapshot *snapshot = &view.moment->snapshot;
    json_object_set_new(rank, "counters", describe_counters(view.moment));
    json_object_set_new(rank, "events", describe_events(view));
    if (snapshot->taken_ns) {
        json_object_set_new(rank, "snapshot_seconds_before",
                            json_real(sl_view_age_s(view, snapshot->taken_ns)));
        json_object_set_new(rank, "queues", describe_queues(snapshot));
        json_object_set_new(rank, "credits", describe_credits(snapshot));
        json_object_set_new(rank, "connections", describe_connections(snapshot));
    }
    json_object_set_new(rank, "settings", describe_settings(view.logbook));
}
