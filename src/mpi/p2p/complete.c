/* Waiting for and testing requests. Each of the four forms (one, any, all, some) is written once,
 * for the three manners in which MPI offers it. */
#include "mpi/blame/postponed.h"
#include "mpi/p2p/receipt.h"
#include "mpi/p2p/request_needs.h"
#include "mpi/p2p/task.h"

enum manner {
    WAIT,
    TEST,
    PEEK /* Tests, and leaves the requests as they are. */
};

struct requests {
    int count;
    struct sl_request **of;
    int next;             /* Where the search stands. */
    uint32_t completions; /* sl_completions at the last search that found nothing. */
};

static bool is_active(const struct sl_request *request)
{
    return request && request->state != SL_INACTIVE;
}

static bool is_done(const struct sl_request *request)
{
    return request && request->state == SL_DONE;
}

static bool has_news(const struct sl_request *request)
{
    return is_active(request) && sl_request_ends_wait(request);
}

static bool is_pending(const struct sl_request *request)
{
    return request && sl_request_is_pending(request);
}

SL_NOINLINE static sl_status conclude_task(struct sl_request **place, struct sl_outcome *outcome,
                                           enum manner manner)
{
    struct sl_request *task = *place;
    sl_status status = sl_task_report(task, outcome);
    if (manner == PEEK)
        return status;
    task->state = SL_INACTIVE;
    if (task->persistent)
        return status;
    *place = NULL;
    sl_status last_status = sl_task_destroy(task);
    if (last_status == SL_OK)
        return status;
    if (outcome)
        outcome->error = last_status;
    return last_status;
}

SL_COLD static sl_status report_held_up(struct sl_request *request, struct sl_outcome *outcome)
{
    if (outcome) {
        *outcome = SL_EMPTY_OUTCOME;
        outcome->error = SL_ERR_PROC_FAILED_PENDING;
    }
    sl_request_blame(request);
    return sl_fail_for_fault(SL_ERR_PROC_FAILED_PENDING, request->comm, SL_ANY_SOURCE);
}

/* Reports on a request that is not pending, or is held up. */
SL_INLINE sl_status conclude(struct sl_request **place, struct sl_outcome *outcome,
                             enum manner manner)
{
    struct sl_request *request = *place;
    if (!is_done(request)) {
        if (SL_UNLIKELY(is_active(request)))
            return report_held_up(request, outcome);
        if (outcome)
            *outcome = SL_EMPTY_OUTCOME;
        return SL_OK;
    }
    if (SL_UNLIKELY(request->kind == SL_TASK))
        return conclude_task(place, outcome, manner);
    sl_status status = sl_request_report(request, outcome);
    if (manner == PEEK)
        return status;
    if (SL_UNLIKELY(request->persistent)) {
        request->state = SL_INACTIVE;
        return status;
    }
    if (request->kind == SL_RECEIPT)
        sl_receipt_destroy(request);
    else
        sl_request_destroy(request);
    *place = NULL;
    return status;
}

SL_COLD static struct sl_postponed *note_failure(struct sl_postponed *earlier, int index)
{
    sl_fail(SL_ERR_IN_STATUS, "the request at index %d failed: %s", index, sl_failure_text());
    return sl_postpone_failure(earlier);
}

SL_INLINE sl_status status_of_several(struct sl_postponed *failure)
{
    if (SL_LIKELY(!failure))
        return SL_OK;
    sl_resume_failure(failure);
    return SL_ERR_IN_STATUS;
}

static bool all_are_over(void *argument)
{
    struct requests *requests = argument;
    for (; requests->next < requests->count; requests->next++)
        if (requests->of[requests->next] && !sl_request_ends_wait(requests->of[requests->next]))
            return false;
    return true;
}

/* Leaves `next` at the first that is done, or at the end if none is active. */
static bool any_is_over(void *argument)
{
    struct requests *requests = argument;
    if (requests->completions == sl_completions)
        return false;
    bool any_is_active = false;
    for (requests->next = 0; requests->next < requests->count; requests->next++) {
        if (has_news(requests->of[requests->next]))
            return true;
        any_is_active |= is_active(requests->of[requests->next]);
    }
    if (any_is_active)
        requests->completions = sl_completions;
    return !any_is_active;
}

static void visit_needs(void *argument, struct sl_need_visitor *visitor)
{
    const struct requests *requests = argument;
    for (int i = 0; i < requests->count; i++) {
        if (!requests->of[i] || !sl_request_is_pending(requests->of[i]))
            continue;
        sl_request_visit_needs(requests->of[i], visitor);
        if (visitor->is_hasty)
            return;
    }
}

static bool give_up_all(void *argument, sl_status why)
{
    const struct requests *requests = argument;
    bool are_aborted = true;
    for (int i = 0; i < requests->count; i++)
        if (requests->of[i] && sl_request_is_pending(requests->of[i]))
            are_aborted &= sl_request_abort(requests->of[i], why);
    return are_aborted;
}

/* The call tells of one failed request, and the program may yet have a use for the others. */
static bool give_up_one(void *argument, sl_status why)
{
    const struct requests *requests = argument;
    for (int i = 0; i < requests->count; i++)
        if (requests->of[i] && sl_request_is_pending(requests->of[i]) &&
            sl_request_abort(requests->of[i], why))
            return true;
    return false;
}

static bool first_is_over(void *requests)
{
    return sl_request_ends_wait(*((struct requests *)requests)->of);
}

SL_NOINLINE static void await_first_slowly(int count, struct sl_request **requests)
{
    static const struct sl_await_class class = {first_is_over, visit_needs, give_up_all, false};
    sl_await(&class, &(struct requests){.count = count, .of = requests});
}

/* Waits for the first of these, on the way to waiting for all. In a stream, one turn ends it. */
SL_INLINE void await_first(int count, struct sl_request **requests)
{
    sl_engine_run();
    if (sl_request_is_pending(*requests))
        await_first_slowly(count, requests);
}

static bool await_any(struct requests *requests, enum manner manner)
{
    requests->completions = sl_completions - 1;
    if (manner != WAIT)
        return sl_engine_test(any_is_over, requests);
    static const struct sl_await_class class = {any_is_over, visit_needs, give_up_one, true};
    if (!any_is_over(requests))
        sl_await(&class, requests);
    return true;
}

static bool test_all(int count, struct sl_request **requests)
{
    return sl_engine_test(all_are_over, &(struct requests){.count = count, .of = requests});
}

sl_status sl_wait(struct sl_request **request, struct sl_outcome *outcome)
{
    if (is_pending(*request))
        await_first(1, request);
    return conclude(request, outcome, WAIT);
}

sl_status sl_test(struct sl_request **request, int *done, struct sl_outcome *outcome)
{
    bool is_over = is_done(*request) || test_all(1, request);
    *done = is_over && !is_pending(*request);
    return is_over ? conclude(request, outcome, TEST) : SL_OK;
}

sl_status sl_request_get_status(struct sl_request *request, int *done, struct sl_outcome *outcome)
{
    bool is_over = test_all(1, &request);
    *done = is_over && !is_pending(request);
    return is_over ? conclude(&request, outcome, PEEK) : SL_OK;
}

SL_INLINE sl_status conclude_all(int count, struct sl_request **requests,
                                 struct sl_outcome *outcomes, enum manner manner)
{
    struct sl_postponed *failure = NULL;
    for (int i = 0; i < count; i++) {
        if (manner == WAIT && requests[i] && sl_request_is_pending(requests[i]))
            await_first(count - i, &requests[i]);
        if (conclude(&requests[i], outcomes ? &outcomes[i] : NULL, manner) != SL_OK)
            failure = note_failure(failure, i);
    }
    return status_of_several(failure);
}

sl_status sl_waitall(int count, struct sl_request **requests, struct sl_outcome *outcomes)
{
    return conclude_all(count, requests, outcomes, WAIT);
}

sl_status sl_testall(int count, struct sl_request **requests, int *done,
                     struct sl_outcome *outcomes)
{
    *done = test_all(count, requests);
    return *done ? conclude_all(count, requests, outcomes, TEST) : SL_OK;
}

sl_status sl_request_get_status_all(int count, struct sl_request **requests, int *done,
                                    struct sl_outcome *outcomes)
{
    *done = test_all(count, requests);
    return *done ? conclude_all(count, requests, outcomes, PEEK) : SL_OK;
}

static sl_status conclude_any(int count, struct sl_request **requests, int *index, int *done,
                              struct sl_outcome *outcome, enum manner manner)
{
    struct requests search = {.count = count, .of = requests};
    *done = await_any(&search, manner);
    *index = *done && search.next < count ? search.next : SL_UNDEFINED;
    if (!*done)
        return SL_OK;
    struct sl_request *none = NULL, **found = search.next < count ? &requests[search.next] : &none;
    *done = !is_pending(*found);
    return conclude(found, outcome, manner);
}

sl_status sl_waitany(int count, struct sl_request **requests, int *index,
                     struct sl_outcome *outcome)
{
    int done;
    return conclude_any(count, requests, index, &done, outcome, WAIT);
}

sl_status sl_testany(int count, struct sl_request **requests, int *index, int *done,
                     struct sl_outcome *outcome)
{
    return conclude_any(count, requests, index, done, outcome, TEST);
}

sl_status sl_request_get_status_any(int count, struct sl_request **requests, int *index, int *done,
                                    struct sl_outcome *outcome)
{
    return conclude_any(count, requests, index, done, outcome, PEEK);
}

static sl_status conclude_some(int count, struct sl_request **requests, int *done_count,
                               int *indices, struct sl_outcome *outcomes, enum manner manner)
{
    struct requests search = {.count = count, .of = requests};
    /* Whatever has arrived counts, so that no sender is starved by the ones before it. */
    sl_engine_catch_up();
    bool found = await_any(&search, manner);
    *done_count = found && search.next == count ? SL_UNDEFINED : 0;
    struct sl_postponed *failure = NULL;
    for (int i = search.next; found && i < count; i++) {
        if (!has_news(requests[i]))
            continue;
        if (conclude(&requests[i], outcomes ? &outcomes[*done_count] : NULL, manner) != SL_OK)
            failure = note_failure(failure, i);
        indices[(*done_count)++] = i;
    }
    return status_of_several(failure);
}

sl_status sl_waitsome(int count, struct sl_request **requests, int *done_count, int *indices,
                      struct sl_outcome *outcomes)
{
    return conclude_some(count, requests, done_count, indices, outcomes, WAIT);
}

sl_status sl_testsome(int count, struct sl_request **requests, int *done_count, int *indices,
                      struct sl_outcome *outcomes)
{
    return conclude_some(count, requests, done_count, indices, outcomes, TEST);
}

sl_status sl_request_get_status_some(int count, struct sl_request **requests, int *done_count,
                                     int *indices, struct sl_outcome *outcomes)
{
    return conclude_some(count, requests, done_count, indices, outcomes, PEEK);
}
