#include "base/events.h"

#include "base/clock.h"

#include <string.h>

const struct sl_event_row sl_event_table[SL_LOGGED_EVENT_TYPES] = {
    [SL_EVENT_MESSAGE_KEPT] = {"message_kept",
                               SL_TOPIC_MATCHING,
                               {"peer", "tag", "bytes"},
                               "A message has come before any receive for it."},
    [SL_EVENT_MESSAGE_CLAIMED] = {"message_claimed",
                                  SL_TOPIC_MATCHING,
                                  {"peer", "tag", "bytes"},
                                  "A kept message has been matched, or its send cancelled."},
    [SL_EVENT_MESSAGE_OFFERED] = {"message_offered",
                                  SL_TOPIC_TRAFFIC,
                                  {"peer", "tag", "bytes"},
                                  "A send has begun to wait for the receiver's answer."},
    [SL_EVENT_SEND_DELAYED] = {"send_delayed",
                               SL_TOPIC_CREDITS,
                               {"peer", "tag", "bytes"},
                               "A send has queued for want of an envelope."},
    [SL_EVENT_BODY_PULLED] = {"body_pulled",
                              SL_TOPIC_CREDITS,
                              {"peer", "tag", "bytes"},
                              "This rank, stalled, has asked for a body that it will buffer."},
    [SL_EVENT_BUDGET_RAISED] = {"budget_raised",
                                SL_TOPIC_CREDITS,
                                {"bytes", "envelopes"},
                                "A stall has raised the budgets to these amounts."},
    [SL_EVENT_STARTED] = {.name = "started"},
    [SL_EVENT_CONNECTED] = {.name = "connected", .elements = {"peer"}},
    [SL_EVENT_DISCONNECTED] = {.name = "disconnected", .elements = {"peer", "errno"}},
    [SL_EVENT_CREDIT_RECALLED] = {.name = "credit_recalled", .elements = {"peer"}},
    [SL_EVENT_ERROR_RAISED] = {.name = "error_raised", .elements = {"class"}},
    [SL_EVENT_RANK_FAILED] = {.name = "rank_failed", .elements = {"peer"}},
    [SL_EVENT_REVOKED] = {.name = "revoked", .elements = {"peer"}},
    [SL_EVENT_FINALIZING] = {.name = "finalizing"},
};

void (*sl_event_listener)(const struct sl_event *event);

SL_NOINLINE void sl_event_raise(struct sl_event event)
{
    struct sl_moment *now = &sl_logbook.now;
    struct sl_logged_event *logged = &now->events[now->event_count % SL_LOGGED_EVENTS];
    *logged = (struct sl_logged_event){.at_ns = sl_roughly_now_ns(), .type = event.type};
    memcpy(logged->elements, event.elements, sizeof logged->elements);
    now->event_count++;
    if (event.type < SL_EVENT_TYPE_COUNT)
        sl_event_tell(event);
}
