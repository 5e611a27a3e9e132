#include "generate/generator.h"

#include "base/futex.h"
#include "mpi/p2p/task.h"
#include "mpi/phase/phase.h"

#include <sys/prctl.h>

enum {
    MOST_PENDING = 64,
    WAKING_NS = 100 * SL_NS_PER_US, /* A sleep ends this early, and the rest is polled. */
    LONGEST_SLEEP_NS = SL_NS_PER_MS /* Nobody runs the engine meanwhile. */
};

static void on_sent(struct sl_request *request)
{
    struct sl_generator *generator = request->owner;
    sl_insist(sl_request_report(request, NULL));
    sl_request_destroy(request);
    generator->pending--;
    sl_chore_defer(&generator->chore);
}

static void send_next(struct sl_generator *generator)
{
    struct sl_request *request;
    generator->sent_by_agent += sl_agent_is_caller();
    sl_insist(sl_isend(generator->payload, generator->pattern.bytes, SL_BYTE, generator->dest,
                       sl_pattern_tag(generator->sent++), SL_COMM_WORLD, &request));
    if (sl_request_is_pending(request)) {
        generator->pending++;
        sl_request_hand_over(request, on_sent, generator);
    } else {
        sl_insist(sl_request_free(&request));
    }
}

static bool can_send(const struct sl_generator *generator)
{
    return generator->sent < generator->pattern.count && generator->pending < MOST_PENDING;
}

/* Sends from one burst, and not so much that the engine is kept from its other work. */
static void send_some(struct sl_generator *generator, int64_t late_ns)
{
    int64_t burst = generator->pattern.burst, place = generator->sent % burst;
    if (place == 0)
        generator->lateness_ns[generator->sent / burst] = late_ns;
    for (int64_t left = SL_MIN(burst - place, MOST_PENDING); left > 0 && can_send(generator);
         left--)
        send_next(generator);
}

static void sleep_outside(int64_t ns)
{
    unsigned depth = sl_engine_step_out();
    prctl(PR_SET_TIMERSLACK, 1UL);
    nanosleep(&(struct timespec){.tv_nsec = SL_MIN(ns, LONGEST_SLEEP_NS)}, NULL);
    sl_engine_step_in(depth);
}

static void finish(struct sl_generator *generator)
{
    generator->end_ns = sl_now_ns();
    sl_task_complete(generator->task);
    generator->is_done = true;
    sl_futex_wake_all(&generator->is_done);
}

static void generate(struct sl_chore *chore)
{
    struct sl_generator *generator = SL_CONTAINER_OF(chore, struct sl_generator, chore);
    if (!can_send(generator)) {
        if (generator->pending == 0)
            finish(generator);
        return;
    }
    int64_t now_ns = sl_now_ns();
    if (generator->sent == 0)
        generator->start_ns = now_ns;
    int64_t early_ns = generator->start_ns - now_ns +
                       generator->sent / generator->pattern.burst * generator->pattern.gap_ns;
    /* A transport may hold short messages until the engine's next turn. */
    bool may_sleep = sl_agent_is_caller() && generator->pending == 0 && !generator->has_just_sent;
    generator->has_just_sent = early_ns <= 0;
    if (early_ns <= 0)
        send_some(generator, -early_ns);
    else if (early_ns > WAKING_NS && may_sleep)
        sleep_outside(early_ns - WAKING_NS);
    sl_chore_defer(chore);
}

struct sl_request *sl_generator_start(struct sl_generator *generator)
{
    static const struct sl_task_class CLASS = {0};
    generator->task = sl_task_new(&CLASS, generator, SL_COMM_WORLD);
    generator->chore = (struct sl_chore){
        .run = generate, .calls_program = sl_offload.pieces != SL_OFFLOAD_COLLECTIVES};
    sl_task_begin(generator->task);
    sl_chore_defer(&generator->chore);
    if (!generator->chore.calls_program)
        sl_request_leave_to_agent(generator->task);
    return generator->task;
}
