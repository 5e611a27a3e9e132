/* Moments that a tool can ask to be told of, and that the logbook's ring remembers. None lies on
 * the path of an expected short message, and the ring leaves out those of an unexpected one too.
 *
 * The caller owns the engine. */
#ifndef SL_BASE_EVENTS_H
#define SL_BASE_EVENTS_H
#include "base/counters.h"

enum sl_event_type {
    SL_EVENT_MESSAGE_KEPT,
    SL_EVENT_MESSAGE_CLAIMED,
    SL_EVENT_MESSAGE_OFFERED,
    SL_EVENT_SEND_DELAYED,
    SL_EVENT_BODY_PULLED,
    SL_EVENT_BUDGET_RAISED,
    SL_EVENT_TYPE_COUNT,

    /* These are for the ring alone. */
    SL_EVENT_STARTED = SL_EVENT_TYPE_COUNT,
    SL_EVENT_CONNECTED,
    SL_EVENT_DISCONNECTED,
    SL_EVENT_CREDIT_RECALLED,
    SL_EVENT_ERROR_RAISED,
    SL_EVENT_RANK_FAILED,
    SL_EVENT_REVOKED,
    SL_EVENT_FINALIZING,
    SL_LOGGED_EVENT_TYPES
};

enum { SL_EVENT_ELEMENTS = 3 };

struct sl_event_row {
    const char *name;
    enum sl_topic topic;
    const char *elements[SL_EVENT_ELEMENTS + 1]; /* Their names, and then NULL. */
    const char *help;
};

extern const struct sl_event_row sl_event_table[SL_LOGGED_EVENT_TYPES];

struct sl_event {
    enum sl_event_type type;
    int64_t elements[SL_EVENT_ELEMENTS];
};

/* NULL while nobody listens. It may be called within a handler, and by the agent. */
extern void (*sl_event_listener)(const struct sl_event *event);

/* Tells only the listener. */
SL_INLINE void sl_event_tell(struct sl_event event)
{
    if (SL_UNLIKELY(sl_event_listener != NULL))
        sl_event_listener(&event);
}

/* Puts the event in the ring, and tells the listener unless it is for the ring alone. */
void sl_event_raise(struct sl_event event);

SL_INLINE void sl_event_of_message(enum sl_event_type type, int peer, int tag, size_t bytes)
{
    sl_event_raise((struct sl_event){type, {peer, tag, (int64_t)bytes}});
}

#endif
