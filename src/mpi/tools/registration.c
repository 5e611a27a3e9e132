#include "mpi/tools/registration.h"

#include "base/clock.h"
#include "mpi/p2p/callers.h"
#include "mpi/p2p/protocol.h"

struct sl_table sl_registrations = SL_TABLE("event registrations", struct sl_registration, NULL, 0);

static bool is_announcing;

/* The callback that promises the least of those that promise enough, or NULL. */
static const struct sl_listening *choose(const struct sl_registration *registration,
                                         enum sl_safety required)
{
    for (enum sl_safety safety = required; safety < SL_SAFETY_COUNT; safety++)
        if (registration->at[safety].callback.function)
            return &registration->at[safety];
    return NULL;
}

static void call(struct sl_tool_callback callback, const struct sl_tool_notice *notice)
{
    if (callback.function)
        callback.invoke(callback.function, notice);
}

static void report_drops(struct sl_registration *registration, enum sl_safety safety)
{
    if (registration->dropped == 0)
        return;
    const struct sl_listening *chosen = choose(registration, safety);
    struct sl_tool_notice notice = {.registration = registration,
                                    .safety = safety,
                                    .user_data = chosen ? chosen->user_data : NULL,
                                    .dropped = registration->dropped};
    registration->dropped = 0;
    call(registration->on_dropped, &notice);
}

static void tell(struct sl_registration *registration, const struct sl_event_instance *instance,
                 enum sl_safety safety)
{
    const struct sl_listening *chosen = choose(registration, safety);
    if (!chosen) {
        registration->dropped += choose(registration, SL_SAFETY_NONE) != NULL;
        return;
    }
    report_drops(registration, safety);
    call(chosen->callback, &(struct sl_tool_notice){.registration = registration,
                                                    .safety = safety,
                                                    .user_data = chosen->user_data,
                                                    .instance = instance});
}

static void announce(const struct sl_event *event)
{
    enum sl_safety safety = sl_p2p_has_one_caller() && !sl_agent_is_caller()
                                ? SL_SAFETY_MPI_RESTRICTED
                                : SL_SAFETY_THREAD_SAFE;
    struct sl_event_instance *instance = sl_table_new(&sl_event_instances);
    instance->event = event;
    instance->time_ns = sl_now_ns();
    is_announcing = true;
    for (struct sl_registration *each = NULL; (each = sl_table_next(&sl_registrations, each));)
        if (each->type == event->type)
            tell(each, instance, safety);
    is_announcing = false;
    sl_table_delete(&sl_event_instances, instance);
}

static void forget(struct sl_registration *registration)
{
    sl_table_delete(&sl_registrations, registration);
    if (!sl_table_next(&sl_registrations, NULL))
        sl_event_listener = NULL;
}

void sl_registrations_end(void)
{
    for (struct sl_registration *each = NULL; (each = sl_table_next(&sl_registrations, each));)
        forget(each);
}

sl_status sl_t_event_handle_alloc(int index, struct sl_registration **registration)
{
    sl_status status = sl_tools_require_index(index, SL_EVENT_TYPE_COUNT);
    if (status != SL_OK)
        return status;
    struct sl_registration *made = sl_table_new(&sl_registrations);
    *made = (struct sl_registration){.object = made->object, .type = (enum sl_event_type)index};
    sl_event_listener = announce;
    *registration = made;
    return SL_OK;
}

sl_status sl_t_event_register_callback(struct sl_registration *registration, enum sl_safety safety,
                                       void *user_data, struct sl_tool_callback callback)
{
    registration->at[safety] = (struct sl_listening){callback, user_data};
    return SL_OK;
}

sl_status sl_t_event_set_dropped_handler(struct sl_registration *registration,
                                         struct sl_tool_callback handler)
{
    registration->on_dropped = handler;
    return SL_OK;
}

sl_status sl_t_event_handle_free(struct sl_registration *registration, void *user_data,
                                 struct sl_tool_callback on_free)
{
    /* It is not among the calls that an MPI-restricted callback may make. */
    if (is_announcing)
        return SL_TOOL_NOT_ACCESSIBLE;
    /* The tool's functions may now call anything, so they get a copy that no event can reach. */
    struct sl_registration last = *registration;
    forget(registration);
    report_drops(&last, SL_SAFETY_NONE);
    call(on_free, &(struct sl_tool_notice){
                      .registration = &last, .safety = SL_SAFETY_NONE, .user_data = user_data});
    return SL_OK;
}

sl_status sl_t_event_ignore_hints(void)
{
    return SL_OK;
}

sl_status sl_t_event_hints_in_use(struct sl_info **info)
{
    *info = sl_info_new();
    return SL_OK;
}
