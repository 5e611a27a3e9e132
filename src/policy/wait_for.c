#include "policy/wait_for.h"

#include "base/memory.h"

#include <stdlib.h>

static bool has_rank(const struct sl_term *term, int rank)
{
    int distance = rank - term->first;
    return distance >= 0 && distance % term->stride == 0 && distance / term->stride < term->count;
}

/* Notes in `is_met` the terms that have the actor, and returns whether a clause now holds. */
static bool is_freed_by(const struct sl_blockage *rank, int actor, bool *is_met)
{
    bool clause_holds = false, need_is_met = false;
    for (size_t i = 0; i < rank->term_count; i++) {
        const struct sl_term *term = &rank->terms[i];
        if (term->joint == SL_NEW_CLAUSE && clause_holds && need_is_met)
            return true;
        if (term->joint != SL_SAME_NEED) {
            clause_holds = term->joint == SL_NEW_CLAUSE || (clause_holds && need_is_met);
            need_is_met = false;
        }
        is_met[i] |= has_rank(term, actor);
        need_is_met |= is_met[i];
    }
    return clause_holds && need_is_met;
}

int sl_find_deadlocked(const struct sl_blockage *ranks, int size, bool *is_deadlocked)
{
    int *actors = sl_resize(NULL, (size_t)size, sizeof *actors), actor_count = 0;
    size_t term_count = 0;
    for (int rank = 0; rank < size; rank++) {
        is_deadlocked[rank] = ranks[rank].is_blocked;
        term_count += ranks[rank].term_count;
        if (!ranks[rank].is_blocked)
            actors[actor_count++] = rank;
    }
    bool *is_met = sl_alloc_zeroed(term_count + 1, sizeof *is_met);
    for (int next = 0; next < actor_count && actor_count < size; next++) {
        bool *own_is_met = is_met;
        for (int rank = 0; rank < size; own_is_met += ranks[rank++].term_count) {
            if (is_deadlocked[rank] && is_freed_by(&ranks[rank], actors[next], own_is_met)) {
                is_deadlocked[rank] = false;
                actors[actor_count++] = rank;
            }
        }
    }
    free(is_met);
    free(actors);
    return size - actor_count;
}

void sl_mark_sufficient(const struct sl_blockage *rank, uint32_t choice, bool *is_marked)
{
    const struct sl_term *terms = rank->terms;
    for (size_t start = 0, end; start < rank->term_count; start = end) {
        uint32_t need_count = 1, need = 0;
        for (end = start + 1; end < rank->term_count && terms[end].joint != SL_NEW_CLAUSE; end++)
            need_count += terms[end].joint == SL_NEW_NEED;
        for (size_t i = start; i < end; i++) {
            need += terms[i].joint == SL_NEW_NEED;
            for (int k = 0; need == choice % need_count && k < terms[i].count; k++)
                is_marked[terms[i].first + k * terms[i].stride] = true;
        }
    }
}

size_t sl_terms_of(const bool *is_marked, int size, enum sl_joint joint, struct sl_term *terms)
{
    size_t count = 0;
    for (int rank = 0; rank < size; rank++) {
        if (!is_marked[rank])
            continue;
        struct sl_term *last = count > 0 ? &terms[count - 1] : NULL;
        if (last && last->count == 1)
            last->stride = rank - last->first;
        if (last && rank == last->first + last->count * last->stride)
            last->count++;
        else
            terms[count++] = (struct sl_term){last ? SL_SAME_NEED : (int32_t)joint, rank, 1, 1};
    }
    return count;
}
