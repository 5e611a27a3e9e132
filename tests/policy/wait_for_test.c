/* The analysis, against a model that tries every set of ranks. */
#include "policy/wait_for.h"
#include "support/random.h"
#include "support/unit.h"

#include <stdlib.h>

enum { MOST_RANKS = 8, MOST_CLAUSES = 2, MOST_NEEDS = 3, GRAPHS = 2000 };

/* Sets of ranks are masks. A clause's needs end at the first that is empty. */
struct graph {
    int size;
    unsigned blocked;
    unsigned needs[MOST_RANKS][MOST_CLAUSES][MOST_NEEDS];
    struct sl_term terms[MOST_RANKS][MOST_CLAUSES * MOST_NEEDS * (MOST_RANKS / 2 + 1)];
    struct sl_blockage ranks[MOST_RANKS];
};

static unsigned mask_of(const bool *is_marked, int size)
{
    unsigned mask = 0;
    for (int rank = 0; rank < size; rank++)
        mask |= (unsigned)is_marked[rank] << rank;
    return mask;
}

static void add_need(struct graph *graph, int rank, int clause, int need, uint64_t *seed)
{
    unsigned mask = 1U << random_below(seed, graph->size);
    if (random_below(seed, 3) == 0)
        mask |= (unsigned)random_below(seed, 1 << graph->size);
    graph->needs[rank][clause][need] = mask;
    bool is_marked[MOST_RANKS];
    for (int other = 0; other < graph->size; other++)
        is_marked[other] = mask >> other & 1;
    size_t *count = &graph->ranks[rank].term_count;
    *count += sl_terms_of(is_marked, graph->size, need ? SL_NEW_NEED : SL_NEW_CLAUSE,
                          &graph->terms[rank][*count]);
}

static void make_graph(struct graph *graph, uint64_t seed)
{
    *graph = (struct graph){.size = 1 + random_below(&seed, MOST_RANKS)};
    for (int rank = 0; rank < graph->size; rank++) {
        graph->ranks[rank] =
            (struct sl_blockage){random_below(&seed, 5) > 0, 0, graph->terms[rank]};
        graph->blocked |= (unsigned)graph->ranks[rank].is_blocked << rank;
        int clauses = random_below(&seed, 16) ? 1 + random_below(&seed, MOST_CLAUSES) : 0;
        for (int clause = 0; clause < clauses; clause++)
            for (int need = 0, count = 1 + random_below(&seed, MOST_NEEDS); need < count; need++)
                add_need(graph, rank, clause, need, &seed);
    }
}

/* Whether each clause has a need that only these ranks could meet. */
static bool is_held_by(const struct graph *graph, int rank, unsigned set)
{
    for (int clause = 0; clause < MOST_CLAUSES && graph->needs[rank][clause][0]; clause++) {
        bool is_held = false;
        for (int need = 0; need < MOST_NEEDS && graph->needs[rank][clause][need]; need++)
            is_held |= (graph->needs[rank][clause][need] & ~set) == 0;
        if (!is_held)
            return false;
    }
    return true;
}

/* The union of all sets of blocked ranks in which none can be the first to act. */
static unsigned deadlocked_by_trial(const struct graph *graph)
{
    unsigned deadlocked = 0;
    for (unsigned set = 0; set < 1U << graph->size; set++) {
        bool is_closed = (set & ~graph->blocked) == 0;
        for (int rank = 0; is_closed && rank < graph->size; rank++)
            is_closed = !(set >> rank & 1) || is_held_by(graph, rank, set);
        deadlocked |= is_closed ? set : 0;
    }
    return deadlocked;
}

UNIT_TEST(finds_just_the_ranks_that_can_never_act)
{
    int partial_count = 0, free_count = 0;
    for (uint64_t seed = 0; seed < GRAPHS; seed++) {
        struct graph graph;
        make_graph(&graph, seed);
        bool is_deadlocked[MOST_RANKS];
        int count = sl_find_deadlocked(graph.ranks, graph.size, is_deadlocked);
        unsigned expected = deadlocked_by_trial(&graph);
        assert_int_equal(mask_of(is_deadlocked, graph.size), expected);
        assert_int_equal(count, __builtin_popcount(expected));
        partial_count += expected != 0 && expected != graph.blocked;
        free_count += expected == 0;
    }
    assert_true(partial_count > GRAPHS / 10 && free_count > GRAPHS / 10);
}

UNIT_TEST(every_choice_is_sufficient_and_all_choices_cover_the_needs)
{
    for (uint64_t seed = 0; seed < GRAPHS; seed++) {
        struct graph graph;
        make_graph(&graph, seed);
        unsigned named = 0, covered = 0;
        for (int clause = 0; clause < MOST_CLAUSES; clause++)
            for (int need = 0; need < MOST_NEEDS; need++)
                named |= graph.needs[0][clause][need];
        for (uint32_t choice = 0; choice < MOST_NEEDS; choice++) {
            bool is_marked[MOST_RANKS] = {0};
            sl_mark_sufficient(&graph.ranks[0], (uint32_t)seed + choice, is_marked);
            assert_true(is_held_by(&graph, 0, mask_of(is_marked, graph.size)));
            covered |= mask_of(is_marked, graph.size);
        }
        assert_int_equal(covered, named);
    }
}

UNIT_TEST(a_regular_set_is_one_term)
{
    bool is_marked[4096];
    struct sl_term terms[4096 / 2 + 1];
    for (int rank = 0; rank < 4096; rank++)
        is_marked[rank] = rank % 64 == 5;
    assert_int_equal(sl_terms_of(is_marked, 4096, SL_NEW_NEED, terms), 1);
    assert_memory_equal(terms, (&(struct sl_term){SL_NEW_NEED, 5, 64, 64}), sizeof *terms);
}

UNIT_TEST(one_running_rank_frees_a_long_ring)
{
    enum { SIZE = 1024 };
    static struct sl_term terms[SIZE];
    static struct sl_blockage ranks[SIZE];
    static bool is_deadlocked[SIZE];
    for (int rank = 0; rank < SIZE; rank++) {
        terms[rank] = (struct sl_term){SL_NEW_CLAUSE, (rank + 1) % SIZE, 1, 1};
        ranks[rank] = (struct sl_blockage){true, 1, &terms[rank]};
    }
    assert_int_equal(sl_find_deadlocked(ranks, SIZE, is_deadlocked), SIZE);
    ranks[SIZE / 3].is_blocked = false;
    assert_int_equal(sl_find_deadlocked(ranks, SIZE, is_deadlocked), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_just_the_ranks_that_can_never_act),
        cmocka_unit_test(every_choice_is_sufficient_and_all_choices_cover_the_needs),
        cmocka_unit_test(a_regular_set_is_one_term),
        cmocka_unit_test(one_running_rank_frees_a_long_ring),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
