/* The guard is Dekker's. A short update says in its own control which target it is updating, and
 * then sees that the target is not guarded; a guard is set, and then sees that no neighbour is
 * updating. So short updates share no line that is written, except the element's own. */
#include "mpi/rma/update.h"

#include "base/copy.h"
#include "mpi/fault/sweep.h"

#include <sched.h>

enum {
    MOST_SHORT_ELEMENTS = 4,
    GUARDED_BYTES = 32 * SL_KIB, /* At a time. */
    PAIRS_AT_A_TIME = 64,
    WIDEST_PAIR = 32,
    SPINS = 200
};

static void give_way(int *tries)
{
    if (++*tries < SPINS) {
        sl_cpu_relax();
        return;
    }
    sl_end_job_if_stranded();
    sched_yield();
}

static int number_of(const struct sl_win *win, const struct sl_control *control)
{
    return (int)(control - win->controls) + 1;
}

void sl_guard_enter(const struct sl_win *win, struct sl_control *control)
{
    int tries = 0, number = number_of(win, control);
    while (control->is_guarded || atomic_exchange(&control->is_guarded, true))
        give_way(&tries);
    for (int i = 0; i < win->control_count; i++)
        while (win->controls[i].updating == number)
            give_way(&tries);
}

void sl_guard_leave(struct sl_control *control)
{
    atomic_store_explicit(&control->is_guarded, false, memory_order_release);
}

/* A pair may have padding, which its kernel expects and its packed form lacks. */
static void combine_pairs(const struct sl_update *update, char *values, const char *operands,
                          sl_count bytes)
{
    _Alignas(max_align_t) char left[PAIRS_AT_A_TIME * WIDEST_PAIR], right[sizeof left];
    struct sl_datatype *pair = update->element;
    for (sl_count done = 0, part; done < bytes; done += part) {
        part = SL_MIN(bytes - done, PAIRS_AT_A_TIME * pair->size);
        sl_datatype_unpack(pair, left, 0, operands + done, part);
        sl_datatype_unpack(pair, right, 0, values + done, part);
        sl_op_apply(update->op, pair, left, right, right, part / pair->size);
        sl_datatype_pack(pair, right, 0, values + done, part);
    }
}

void sl_update_combine(const struct sl_update *update, char *values, const char *operands,
                       size_t bytes)
{
    struct sl_datatype *element = update->element;
    if (update->op == SL_NO_OP || (update->compare && memcmp(values, update->compare, bytes) != 0))
        return;
    if (update->op == SL_REPLACE)
        sl_copy(values, operands, bytes);
    else if (element->dense)
        sl_op_apply(update->op, element, operands, values, values, (sl_count)bytes / element->size);
    else
        combine_pairs(update, values, operands, (sl_count)bytes);
}

static bool adds_integers(const struct sl_update *update)
{
    return update->op == &sl_predefined_ops[SL_OP_SUM] &&
           sl_op_applies(&sl_predefined_ops[SL_OP_BAND], update->element);
}

#define DEFINE_ATOMIC_UPDATE(name, word)                                                     \
    static void name(const struct sl_update *update, void *place, const void *in, void *old) \
    {                                                                                        \
        _Atomic(word) *element = place;                                                      \
        word operand = 0, was, next;                                                         \
        if (update->op != SL_NO_OP)                                                          \
            memcpy(&operand, in, sizeof operand);                                            \
        if (update->op == SL_NO_OP) {                                                        \
            was = *element;                                                                  \
        } else if (update->compare) {                                                        \
            memcpy(&was, update->compare, sizeof was);                                       \
            atomic_compare_exchange_strong(element, &was, operand);                          \
        } else if (update->op == SL_REPLACE) {                                               \
            was = atomic_exchange(element, operand);                                         \
        } else if (adds_integers(update)) {                                                  \
            was = atomic_fetch_add(element, operand);                                        \
        } else {                                                                             \
            was = *element;                                                                  \
            do                                                                               \
                sl_op_apply(update->op, update->element, &operand, &was, &next, 1);          \
            while (!atomic_compare_exchange_weak(element, &was, next));                      \
        }                                                                                    \
        if (old)                                                                             \
            memcpy(old, &was, sizeof was);                                                   \
    }

DEFINE_ATOMIC_UPDATE(update_1, uint8_t)
DEFINE_ATOMIC_UPDATE(update_2, uint16_t)
DEFINE_ATOMIC_UPDATE(update_4, uint32_t)
DEFINE_ATOMIC_UPDATE(update_8, uint64_t)

static void (*const atomic_updates[])(const struct sl_update *, void *, const void *, void *) = {
    [1] = update_1, [2] = update_2, [4] = update_4, [8] = update_8};

/* Returns false, having done nothing, if the update needs the guard or the guard is taken. */
static bool update_atomically(const struct sl_win *win, const struct sl_control *control,
                              const struct sl_update *update, char *place, const char *operands,
                              char *old, size_t bytes)
{
    size_t width = (size_t)update->element->size;
    if (width >= SL_COUNT_OF(atomic_updates) || !atomic_updates[width] ||
        ((uintptr_t)place & (width - 1)) != 0 || bytes > MOST_SHORT_ELEMENTS * width)
        return false;
    struct sl_control *own = sl_win_self(win)->control;
    own->updating = number_of(win, control);
    bool is_clear = !control->is_guarded;
    for (size_t done = 0; is_clear && done < bytes; done += width)
        atomic_updates[width](update, place + done, sl_displace(operands, (sl_count)done),
                              old ? old + done : NULL);
    atomic_store_explicit(&own->updating, 0, memory_order_release);
    return is_clear;
}

void sl_update_run(const struct sl_win *win, struct sl_control *control,
                   const struct sl_update *update, char *place, const char *operands, char *old,
                   size_t bytes)
{
    if (update_atomically(win, control, update, place, operands, old, bytes))
        return;
    size_t most = GUARDED_BYTES - GUARDED_BYTES % (size_t)update->element->size;
    for (size_t done = 0, part; done < bytes; done += part) {
        part = SL_MIN(bytes - done, most);
        sl_guard_enter(win, control);
        if (old)
            sl_copy(old + done, place + done, part);
        sl_update_combine(update, place + done, sl_displace(operands, (sl_count)done), part);
        sl_guard_leave(control);
    }
}
