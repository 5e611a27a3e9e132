/* Registrations: a tool's callbacks for one type of event.
 *
 * A callback runs as its event happens, in the midst of the engine. It must therefore be at least
 * MPI-restricted, and thread-safe where the agent or one of several threads runs it. An event for
 * which a registration has callbacks, but none that is safe enough, is dropped and counted. */
#ifndef SL_MPI_TOOLS_REGISTRATION_H
#define SL_MPI_TOOLS_REGISTRATION_H
#include "mpi/info/info.h"
#include "mpi/tools/events.h"

enum sl_safety {
    SL_SAFETY_NONE,
    SL_SAFETY_MPI_RESTRICTED,
    SL_SAFETY_THREAD_SAFE,
    SL_SAFETY_SIGNAL_SAFE,
    SL_SAFETY_COUNT
};

/* What any of a tool's three kinds of function is told. */
struct sl_tool_notice {
    const struct sl_registration *registration;
    enum sl_safety safety;
    void *user_data;
    const struct sl_event_instance *instance; /* For an event. */
    sl_count dropped;                         /* For the handler of drops. */
};

/* A tool's function, which may be NULL, and the ABI's way to call it. */
struct sl_tool_callback {
    void (*invoke)(void (*function)(void), const struct sl_tool_notice *notice);
    void (*function)(void);
};

struct sl_registration {
    struct sl_object object;
    enum sl_event_type type;
    struct sl_listening {
        struct sl_tool_callback callback;
        void *user_data;
    } at[SL_SAFETY_COUNT];
    struct sl_tool_callback on_dropped;
    sl_count dropped; /* And not yet reported. */
};

extern struct sl_table sl_registrations;

void sl_registrations_end(void);

/* No hint is known, so these two take none. */
sl_status sl_t_event_handle_alloc(int index, struct sl_registration **registration);
sl_status sl_t_event_register_callback(struct sl_registration *registration, enum sl_safety safety,
                                       void *user_data, struct sl_tool_callback callback);

sl_status sl_t_event_set_dropped_handler(struct sl_registration *registration,
                                         struct sl_tool_callback handler);

/* Reports any drops and then calls `on_free`, before it returns. */
sl_status sl_t_event_handle_free(struct sl_registration *registration, void *user_data,
                                 struct sl_tool_callback on_free);

/* The calls that set and get hints, once the binding has checked their arguments. */
sl_status sl_t_event_ignore_hints(void);
sl_status sl_t_event_hints_in_use(struct sl_info **info);

#endif
