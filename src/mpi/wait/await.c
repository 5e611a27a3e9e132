#include "mpi/wait/await.h"

#include "base/futex.h"
#include "base/site.h"
#include "boot/boot.h"
#include "mpi/comm/comm.h"

#include <ctype.h>
#include <unistd.h>

/* To describe a wait may take a look at every request, which must stay a small part of it. */
enum { UNNOTED_NS = 4 * SL_NS_PER_MS, UNNOTED_NS_PER_REQUEST = 500 };

SL_THREAD_LOCAL struct sl_await *sl_awaited;
struct sl_list sl_long_awaits;
uint64_t sl_await_changes;

static char interruption_text[SL_FAILURE_TEXT_BYTES];

sl_status sl_fail_as_interrupted(sl_status why)
{
    return sl_fail(why, "%s", interruption_text);
}

bool sl_await_interrupt(sl_status why)
{
    struct sl_await *await = sl_awaited;
    if (await->interruption != SL_OK)
        return true;
    snprintf(interruption_text, sizeof interruption_text, "%s", sl_failure_text());
    if (await->class->give_up && !await->class->give_up(await->object, why))
        return false;
    await->interruption = why;
    /* The thread may be on its way to sleep. */
    sl_transport_wake();
    return true;
}

static void name_comm(const struct sl_comm *comm, char name[SL_WAIT_NAME_BYTES])
{
    const char *noun = sl_comm_is_inter(comm) ? "an intercommunicator" : "a communicator";
    const char *given = comm->name.text;
    if (comm->acts_for && comm->acts_for->kind == SL_WIN_OBJECT) {
        noun = "a window";
        given = comm->window_name->text;
    } else if (comm->acts_for) {
        noun = "a file";
    }
    if (given && *given)
        snprintf(name, SL_WAIT_NAME_BYTES, "\"%.*s\"", SL_WAIT_NAME_BYTES - 3, given);
    else if (comm->context == SL_COMM_WORLD->context)
        snprintf(name, SL_WAIT_NAME_BYTES, "MPI_COMM_WORLD");
    else if (comm == SL_COMM_SELF)
        snprintf(name, SL_WAIT_NAME_BYTES, "MPI_COMM_SELF");
    else
        snprintf(name, SL_WAIT_NAME_BYTES, "%s of size %d", noun, comm->size);
    for (; *name; name++)
        if (iscntrl((unsigned char)*name))
            *name = '?';
}

struct describer {
    struct sl_need_visitor visitor;
    struct sl_wait_note *note;
    const bool *is_telling; /* NULL once no other need could be preferred. */
};

static void describe_need(struct sl_need_visitor *visitor, struct sl_need need)
{
    struct describer *describer = SL_CONTAINER_OF(visitor, struct describer, visitor);
    struct sl_wait_note *note = describer->note;
    note->other_needs++;
    bool is_telling = describer->is_telling && need.peer >= 0 && need.peer < sl_job.size &&
                      describer->is_telling[need.peer];
    if (need.kind == SL_NEED_UNKNOWN || (note->kind != SL_NEED_UNKNOWN && !is_telling))
        return;
    if (is_telling)
        describer->is_telling = NULL;
    note->kind = (int32_t)need.kind;
    note->peer = note->comm_rank = need.peer < 0 ? SL_WAIT_ANY : need.peer;
    note->tag = need.tag < 0 ? SL_WAIT_ANY : need.tag;
    if (!need.comm)
        return;
    if (need.peer >= 0)
        note->comm_rank = sl_group_find(need.comm->remote, need.peer);
    note->context = need.comm->context;
    name_comm(need.comm, note->comm);
}

void sl_await_describe(const struct sl_await *await, const bool *is_telling,
                       struct sl_wait_note *note)
{
    *note = (struct sl_wait_note){.call = await->call,
                                  .since_ns = await->since_ns,
                                  .other_needs = -1,
                                  .needs_all = !await->class->needs_any};
    await->class->visit_needs(
        await->object, &(struct describer){{.visit = describe_need}, note, is_telling}.visitor);
}

static void publish(void)
{
    struct sl_waits waits = {0};
    for (struct sl_link *link = sl_long_awaits.first; link; link = link->next) {
        const struct sl_await *await = SL_CONTAINER_OF(link, struct sl_await, link);
        if (await->is_noted && waits.count < SL_NOTED_WAITS &&
            !await->class->is_over(await->object))
            sl_await_describe(await, NULL, &waits.notes[waits.count++]);
    }
    sl_logbook.now.waits = waits;
}

static void list(struct sl_await *await)
{
    await->is_listed = true;
    await->is_noted = false;
    await->thread = 0;
    await->number = ++sl_await_changes;
    await->since_ns = sl_now_ns();
    await->call = sl_call_now();
    sl_list_append(&sl_long_awaits, &await->link);
}

void sl_await_unlist(struct sl_await *await)
{
    sl_await_changes++;
    sl_list_remove(&sl_long_awaits, &await->link);
    if (await->is_noted)
        publish();
}

int64_t sl_await_watch(bool will_sleep, uint32_t request_count)
{
    struct sl_await *await = sl_awaited;
    if (!will_sleep || !await)
        return SL_FOREVER;
    int64_t unnoted_ns = UNNOTED_NS + UNNOTED_NS_PER_REQUEST * (int64_t)request_count;
    if (!await->is_listed) {
        list(await);
    } else if (!await->is_noted && sl_now_ns() - await->since_ns >= unnoted_ns) {
        await->is_noted = true;
        await->thread = gettid();
        await->call.site = sl_site_past_wrappers(await->call.site);
        publish();
    }
    return await->is_noted ? SL_FOREVER : unnoted_ns;
}
