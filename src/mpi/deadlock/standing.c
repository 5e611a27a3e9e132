#include "mpi/deadlock/standing.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/settings.h"
#include "boot/boot.h"
#include "mpi/comm/health.h"
#include "mpi/deadlock/threads.h"
#include "mpi/p2p/callers.h"
#include "mpi/p2p/request_needs.h"
#include "mpi/p2p/stall.h"
#include "mpi/p2p/task.h"

#include <stdlib.h>
#include <string.h>

/* Leaving out some needs of a wait for all can hide a deadlock for a while, but never feign one. */
enum { MOST_NEEDS_OF_A_CLAUSE = 16 };

uint32_t sl_finalizing_votes;
uint64_t sl_last_suspected_await;
int sl_open_port_count;

struct survey {
    struct sl_need_visitor visitor;
    const struct sl_letterhead *inquiry;
    struct sl_standing standing;
    bool *is_enough; /* The ranks any one of which could set this one going. */
    bool *scratch;
    /* The last for which all sources, and all members, were found to be enough. */
    const struct sl_comm *marked_comm, *revocable_comm;
    int clause_needs; /* So far; or -1 while each need is enough by itself. */
    struct sl_term *terms;
    size_t term_count;
};

static const struct sl_await *await_of(const struct sl_link *link)
{
    return SL_CONTAINER_OF(link, struct sl_await, link);
}

static bool is_awaited(const void *object)
{
    for (const struct sl_link *link = sl_long_awaits.first; link; link = link->next)
        if (await_of(link)->object == object)
            return true;
    return false;
}

/* A blocked rank still does its chores, so whatever can advance one of those can make it act. */
static void visit_background(struct sl_need_visitor *visitor)
{
    for (const struct sl_request *request = NULL; (request = sl_next_pending_request(request));) {
        bool has_parts =
            request->kind == SL_EXCHANGE ||
            (request->kind == SL_TASK && request->task.batch && request->task.batch->pending > 0);
        bool has_sequel = request->on_done && !(request->owner && is_awaited(request->owner));
        if (!has_parts && (has_sequel || request->state == SL_MOVING))
            sl_request_visit_needs(request, visitor);
    }
}

static void add_need(struct survey *survey, const bool *is_marked, enum sl_joint joint)
{
    size_t room = survey->term_count + (size_t)sl_job.size / 2 + 1;
    survey->terms = sl_resize(survey->terms, room, sizeof *survey->terms);
    survey->term_count +=
        sl_terms_of(is_marked, sl_job.size, joint, survey->terms + survey->term_count);
}

/* Other jobs take no part in an inquiry. */
static void mark_peer(struct survey *survey, int peer, bool *is_marked)
{
    if (peer >= 0 && peer < sl_job.size)
        is_marked[peer] = true;
    else
        survey->standing.is_blocked = false;
}

static void mark_group(struct survey *survey, const struct sl_group *group, bool *is_marked)
{
    for (int rank = 0; rank < group->size; rank++)
        mark_peer(survey, sl_group_peer(group, rank), is_marked);
}

static void mark(struct survey *survey, struct sl_need need, bool *is_marked)
{
    if (need.kind == SL_NEED_FINALIZE) {
        survey->standing.is_finalizing = true;
        survey->standing.is_blocked &= survey->inquiry->suspect_votes < sl_finalizing_votes;
        mark_peer(survey, survey->inquiry->suspect, is_marked);
    } else if (need.peer != SL_ANY_SOURCE && need.kind != SL_NEED_LOCK) {
        mark_peer(survey, need.peer, is_marked);
    } else if (need.comm != survey->marked_comm) {
        /* Nobody knows who holds a lock, so that is a wildcard too. */
        mark_group(survey, need.comm->remote, is_marked);
        survey->marked_comm = is_marked == survey->is_enough ? need.comm : NULL;
    }
}

/* In a program that deals with failures, any member may end a wait by revoking. */
static void mark_revokers(struct survey *survey, struct sl_comm *comm)
{
    if (!comm || comm == survey->revocable_comm || (!sl_roll && sl_fault_count == 0))
        return;
    survey->revocable_comm = comm;
    survey->standing.is_blocked &= !comm->caution;
    mark_group(survey, sl_comm_all(comm)->group, survey->is_enough);
}

static void note_need(struct sl_need_visitor *visitor, struct sl_need need)
{
    struct survey *survey = SL_CONTAINER_OF(visitor, struct survey, visitor);
    if (survey->inquiry->purpose != SL_TO_RELIEVE)
        mark_revokers(survey, need.comm);
    if (need.kind == SL_NEED_UNKNOWN) {
        survey->standing.is_blocked = false;
    } else if (survey->clause_needs < 0) {
        mark(survey, need, survey->is_enough);
    } else if (survey->clause_needs < MOST_NEEDS_OF_A_CLAUSE) {
        survey->marked_comm = NULL;
        mark(survey, need, memset(survey->scratch, 0, (size_t)sl_job.size));
        add_need(survey, survey->scratch, survey->clause_needs++ ? SL_NEW_NEED : SL_NEW_CLAUSE);
    }
}

static void survey_needs(struct survey *survey)
{
    survey->is_enough = sl_alloc_zeroed(2 * (size_t)sl_job.size, sizeof(bool));
    survey->scratch = survey->is_enough + sl_job.size;
    for (const struct sl_link *link = sl_long_awaits.first; link; link = link->next) {
        const struct sl_await *await = await_of(link);
        survey->clause_needs = await->class->needs_any ? -1 : 0;
        await->class->visit_needs(await->object, &survey->visitor);
    }
    survey->clause_needs = -1;
    visit_background(&survey->visitor);
    add_need(survey, survey->is_enough, SL_NEW_CLAUSE);
    free(survey->is_enough);
}

struct sieve {
    struct sl_need_visitor visitor;
    struct sl_need_visitor *next;
};

static void pass_if_pullable(struct sl_need_visitor *visitor, struct sl_need need)
{
    const struct sl_request *send = need.request;
    struct sl_need_visitor *next = SL_CONTAINER_OF(visitor, struct sieve, visitor)->next;
    if (send && send->state == SL_OFFERED &&
        sl_stall_would_pull(send->kind, send->send.key, send->bytes))
        next->visit(next, need);
}

/* A queued send counts even if nothing here waits for it, since its receiver may. */
void sl_visit_held_back_sends(struct sl_need_visitor *visitor)
{
    struct sieve sieve = {{.visit = pass_if_pullable}, visitor};
    for (const struct sl_link *link = sl_long_awaits.first; link; link = link->next)
        if (!await_of(link)->class->is_over(await_of(link)->object))
            await_of(link)->class->visit_needs(await_of(link)->object, &sieve.visitor);
    for (const struct sl_request *request = NULL; (request = sl_next_pending_request(request));) {
        if (request->state == SL_QUEUED)
            sl_request_visit_needs(request, visitor);
        else if (request->state == SL_OFFERED && request->on_done)
            sl_request_visit_needs(request, &sieve.visitor);
    }
}

static void note_held_back(struct sl_need_visitor *visitor, struct sl_need need SL_UNUSED)
{
    SL_CONTAINER_OF(visitor, struct survey, visitor)->standing.is_held_back = true;
}

/* Returns how many threads wait, or zero if anything here is about to move. */
static unsigned count_still_waits(void)
{
    if (sl_due_chores.first || sl_running_chores > 0 || sl_failure_count < sl_roll_count())
        return 0;
    unsigned count = 0;
    for (const struct sl_link *link = sl_long_awaits.first; link; link = link->next, count++) {
        const struct sl_await *await = await_of(link);
        if (!await->is_noted || await->outer || await->interruption != SL_OK ||
            await->class->is_over(await->object))
            return 0;
    }
    return count;
}

/* A budget that is raised in vain costs only memory, so less certainty will do for that. */
static bool allows(enum sl_purpose purpose, unsigned wait_count, struct sl_standing *standing)
{
    if (purpose == SL_TO_RELIEVE)
        return sl_p2p_has_one_caller() || wait_count == sl_visitor_count ||
               sl_look_at_other_threads() != SL_BUSY_THREADS;
    int64_t waited_ns = sl_now_ns() - await_of(sl_long_awaits.last)->since_ns;
    /* A young wait ends an inquiry early, which is cheap; but a report should leave nobody out. */
    bool is_young =
        purpose == SL_TO_DIAGNOSE && waited_ns < sl_settings.deadlock_ms * SL_NS_PER_MS / 2;
    if (sl_settings.deadlock_ms == 0 || is_young || standing->is_held_back ||
        sl_open_port_count > 0)
        return false;
    enum sl_other_threads others = sl_look_at_other_threads();
    standing->has_idle_threads = others == SL_IDLE_THREADS;
    return others != SL_BUSY_THREADS;
}

struct sl_standing sl_find_standing(const struct sl_letterhead *inquiry, struct sl_term **terms,
                                    size_t *term_count)
{
    struct survey survey = {.visitor.visit = note_held_back, .inquiry = inquiry};
    unsigned wait_count = count_still_waits();
    if (wait_count > 0 &&
        (inquiry->suspect != sl_job.rank || inquiry->suspect_votes == sl_finalizing_votes)) {
        sl_visit_held_back_sends(&survey.visitor);
        survey.standing.is_blocked = allows(inquiry->purpose, wait_count, &survey.standing);
    }
    if (survey.standing.is_blocked) {
        survey.visitor.visit = note_need;
        survey_needs(&survey);
        survey.standing.version = sl_await_changes + sl_completions + sl_sends_but_letters();
        survey.standing.was_suspected =
            await_of(sl_long_awaits.last)->number <= sl_last_suspected_await;
    }
    if (terms) {
        *terms = survey.terms;
        *term_count = survey.term_count;
    } else {
        free(survey.terms);
    }
    return survey.standing;
}
