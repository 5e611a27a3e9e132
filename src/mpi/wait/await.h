/* Waits that depend on what other ranks' programs do. Each can say what it needs, and be ended with
 * an error. A wait that needs only time, or only that a peer runs its engine, uses stream/engine.h.
 *
 * Whatever ends a wait does so in the waiting thread, from sl_engine_on_stall:
 *
 *     if (sl_awaited && is_hopeless(sl_awaited))
 *         sl_await_interrupt(sl_fail(SL_ERR_OTHER, "why"));
 *
 * A handler that learns of a reason therefore only notes it, and calls sl_engine_wake_sleepers. */
#ifndef SL_MPI_WAIT_AWAIT_H
#define SL_MPI_WAIT_AWAIT_H
#include "base/call.h"
#include "mpi/types.h"
#include "stream/engine.h"

#include <sys/types.h>

/* Something that another rank must do. Only `kind` counts if that is SL_NEED_UNKNOWN. */
struct sl_need {
    enum sl_need_kind kind;
    int peer; /* SL_ANY_SOURCE stands for any member of comm->remote. */
    int tag;
    struct sl_comm *comm;
    const struct sl_request *request; /* Or NULL. */
};

struct sl_need_visitor {
    void (*visit)(struct sl_need_visitor *visitor, struct sl_need need);
    bool is_hasty; /* It does without the needs that would take a search to find. */
};

struct sl_await_class {
    /* Any thread that owns the engine may ask, and as often as it likes. */
    bool (*is_over)(void *object);

    /* Shows the needs of a wait that is not over. */
    void (*visit_needs)(void *object, struct sl_need_visitor *visitor);

    /* Fails what is awaited, so that the wait is soon over; or returns false if that cannot be
     * done. Without this function, an interrupted wait ends at once. */
    bool (*give_up)(void *object, sl_status why);

    bool needs_any; /* One need that is met may end it. Otherwise it takes all. */
};

struct sl_await {
    const struct sl_await_class *class;
    void *object;
    struct sl_await *outer; /* A callback may call MPI within a wait. */
    sl_status interruption;
    bool is_listed;
    /* The rest is set while it is in sl_long_awaits. */
    bool is_noted;
    pid_t thread; /* Zero until it is noted. */
    struct sl_link link;
    uint64_t number;
    int64_t since_ns;
    struct sl_call_note call;
};

/* The calling thread's innermost wait, or NULL. */
extern SL_THREAD_LOCAL struct sl_await *sl_awaited;

/* The waits of all threads that have slept in theirs, oldest first. */
extern struct sl_list sl_long_awaits;

/* Counts the changes to that list. A wait's number is the count when it joined. */
extern uint64_t sl_await_changes;

SL_COLD void sl_await_unlist(struct sl_await *await);

/* For a wait with a loop of its own, which goes on while sl_await_goes_on. */
SL_INLINE void sl_await_begin(struct sl_await *await, const struct sl_await_class *class,
                              void *object)
{
    await->class = class;
    await->object = object;
    await->outer = sl_awaited;
    await->interruption = SL_OK;
    await->is_listed = false;
    sl_awaited = await;
}

/* Returns the interruption, if there was one. */
SL_INLINE sl_status sl_await_end(struct sl_await *await)
{
    sl_awaited = await->outer;
    if (SL_UNLIKELY(await->is_listed))
        sl_await_unlist(await);
    return await->interruption;
}

SL_INLINE bool sl_await_goes_on(const struct sl_await *await, const struct sl_await_class *class,
                                void *object)
{
    return (class->give_up || await->interruption == SL_OK) && !class->is_over(object);
}

/* The usual wait, for what is not over yet. */
SL_INLINE sl_status sl_await(const struct sl_await_class *class, void *object)
{
    struct sl_await await;
    struct sl_waiter waiter = {0};
    sl_await_begin(&await, class, object);
    do
        sl_engine_step(&waiter);
    while (sl_await_goes_on(&await, class, object));
    return sl_await_end(&await);
}

/* Makes sl_awaited fail with `why`, which sl_fail has just described. Returns false if that wait
 * cannot fail. A second interruption does nothing. */
bool sl_await_interrupt(sl_status why);

/* For a failure that is reported later, or by another thread: as sl_fail, with the text of the
 * latest interruption. */
SL_COLD sl_status sl_fail_as_interrupted(sl_status why);

/* For sl_engine_on_stall, and returns as that does. Lists a wait that is about to sleep, and
 * describes it in the logbook once it has lasted: the longer, the more requests there are. */
int64_t sl_await_watch(bool will_sleep, uint32_t request_count);

/* Describes a listed wait by its first need. Where `is_telling` is not NULL, it marks ranks of the
 * job, and a need of one of those is preferred. */
void sl_await_describe(const struct sl_await *await, const bool *is_telling,
                       struct sl_wait_note *note);

#endif
