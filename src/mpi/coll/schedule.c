/* Writing schedules. Steps that would do nothing are left out here, so algorithms need not care. */
#include "mpi/coll/schedule.h"

#include "base/memory.h"
#include "mpi/op/op.h"

#include <stdlib.h>
#include <string.h>

void sl_schedule_init(struct sl_schedule *schedule, const struct sl_op *op)
{
    schedule->steps = schedule->inline_steps;
    schedule->step_count = 0;
    schedule->step_room = SL_INLINE_STEPS;
    schedule->op = op;
    schedule->scratch_bytes = 0;
    schedule->scratch_taken_bytes = 0;
}

void sl_schedule_destroy(struct sl_schedule *schedule)
{
    if (schedule->steps != schedule->inline_steps)
        free(schedule->steps);
}

static SL_NOINLINE void grow(struct sl_schedule *schedule)
{
    bool was_inline = schedule->steps == schedule->inline_steps;
    schedule->step_room *= 2;
    schedule->steps = sl_resize(was_inline ? NULL : schedule->steps, schedule->step_room,
                                sizeof *schedule->steps);
    if (was_inline)
        memcpy(schedule->steps, schedule->inline_steps, sizeof schedule->inline_steps);
}

/* The caller fills in what the action uses. */
static struct sl_step *add_step(struct sl_schedule *schedule, enum sl_action action)
{
    if (SL_UNLIKELY(schedule->step_count == schedule->step_room))
        grow(schedule);
    struct sl_step *step = &schedule->steps[schedule->step_count++];
    step->action = action;
    return step;
}

void sl_schedule_send(struct sl_schedule *schedule, struct sl_data from, int dest)
{
    struct sl_step *step = add_step(schedule, SL_STEP_SEND);
    step->from = from;
    step->peer = dest;
    step->copies = 0;
}

void sl_schedule_send_to_all(struct sl_schedule *schedule, struct sl_data from, int rank, int size)
{
    size_t first_step = schedule->step_count;
    for (int distance = 1; distance < size; distance++)
        sl_schedule_send(schedule, from, (rank + distance) % size);
    if (size > 2)
        schedule->steps[first_step].copies = size - 1;
}

void sl_schedule_receive(struct sl_schedule *schedule, struct sl_data to, int source)
{
    struct sl_step *step = add_step(schedule, SL_STEP_RECEIVE);
    step->to = to;
    step->peer = source;
}

void sl_schedule_wait(struct sl_schedule *schedule)
{
    if (schedule->step_count > 0 &&
        schedule->steps[schedule->step_count - 1].action != SL_STEP_WAIT)
        add_step(schedule, SL_STEP_WAIT);
}

void sl_schedule_exchange(struct sl_schedule *schedule, struct sl_data from, int dest,
                          struct sl_data to, int source)
{
    sl_schedule_receive(schedule, to, source);
    sl_schedule_send(schedule, from, dest);
    sl_schedule_wait(schedule);
}

/* An algorithm may see a user's data both by its type and as packed bytes. */
static bool is_same_memory(struct sl_data one, struct sl_data other)
{
    return sl_data_coincide(one, other) ||
           (one.type->dense && other.type->dense && one.in_scratch == other.in_scratch &&
            one.address + (uintptr_t)one.type->true_lb ==
                other.address + (uintptr_t)other.type->true_lb);
}

void sl_schedule_copy(struct sl_schedule *schedule, struct sl_data from, struct sl_data to)
{
    sl_count bytes = sl_data_bytes(from);
    if (bytes == 0 || (bytes <= sl_data_bytes(to) && is_same_memory(from, to)))
        return;
    struct sl_step *step = add_step(schedule, SL_STEP_COPY);
    step->from = from;
    step->to = to;
}

void sl_schedule_reduce(struct sl_schedule *schedule, struct sl_data left, struct sl_data right,
                        struct sl_data out)
{
    if (sl_data_bytes(out) == 0)
        return;
    /* A user's function can only write over its right operand. */
    bool detour = sl_data_coincide(out, left) && !sl_object_is_predefined(&schedule->op->object);
    struct sl_step *step = add_step(schedule, SL_STEP_REDUCE);
    step->from = left;
    step->right = right;
    step->to = detour ? right : out;
    if (detour)
        sl_schedule_copy(schedule, right, out);
}

struct sl_data sl_schedule_scratch(struct sl_schedule *schedule, sl_count count,
                                   struct sl_datatype *type)
{
    sl_count lowest, bytes;
    sl_datatype_span(type, count, &lowest, &bytes);
    /* Whole cache lines keep the elements aligned, and leave room for padding after the last,
     * which a user's function may write. */
    size_t lead_bytes = (size_t)lowest % SL_CACHE_LINE;
    size_t start = schedule->scratch_taken_bytes;
    size_t room = SL_ROUND_UP(lead_bytes + (size_t)bytes, SL_CACHE_LINE);
    if (__builtin_add_overflow(start, room, &schedule->scratch_taken_bytes))
        schedule->scratch_taken_bytes = SIZE_MAX;
    schedule->scratch_bytes = SL_MAX(schedule->scratch_bytes, schedule->scratch_taken_bytes);
    return (struct sl_data){.address = start + lead_bytes - (uintptr_t)lowest,
                            .count = count,
                            .type = type,
                            .in_scratch = true};
}

void sl_schedule_recycle_scratch(struct sl_schedule *schedule, size_t mark)
{
    sl_schedule_wait(schedule);
    schedule->scratch_taken_bytes = mark;
}

void sl_schedule_renumber(struct sl_schedule *schedule, size_t first_step, const int *ranks)
{
    for (size_t i = first_step; i < schedule->step_count; i++) {
        struct sl_step *step = &schedule->steps[i];
        if (step->action == SL_STEP_SEND || step->action == SL_STEP_RECEIVE)
            step->peer = ranks[step->peer];
    }
}

void sl_schedule_visit_types(const struct sl_schedule *schedule,
                             void (*visit)(struct sl_datatype *type))
{
    for (size_t i = 0; i < schedule->step_count; i++) {
        const struct sl_step *step = &schedule->steps[i];
        if (step->action != SL_STEP_WAIT && step->action != SL_STEP_RECEIVE)
            visit(step->from.type);
        if (step->action != SL_STEP_WAIT && step->action != SL_STEP_SEND)
            visit(step->to.type);
    }
}
