#include "base/events.h"

const struct sl_event_row sl_event_table[SL_EVENT_TYPE_COUNT] = {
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
};

void (*sl_event_listener)(const struct sl_event *event);
