#include "sim/place/search.h"

#include "sim/base/array.h"
#include "sim/base/random.h"
#include "sim/place/puzzle.h"

#include <math.h>
#include <string.h>

/* About this much of a search's time goes into drawing its candidates. */
#define DRAWING 0.3

/* Those that improve a candidate come last, to start from the best of the others. */
static const struct family {
    const char *name;
    sim_placer *place;
    double draws; /* For each sample. */
    bool improves;
} FAMILIES[SIM_FAMILY_COUNT] = {
    {.name = "as given"},
    {"random nodes", sim_shuffle_nodes, 0.5, false},
    {"random switches", sim_shuffle_switches, 0.5, false},
    {"tiles", sim_place_tiles, 1.25, false},
    {"bisection", sim_place_by_bisection, 1.25, false},
    {"swaps for hops", sim_swap_for_hops, 0.2, true},
    {"swaps for load", sim_swap_for_load, 0.3, true},
};

const char *sim_family_name(int family)
{
    return FAMILIES[family].name;
}

static size_t placement_bytes(const struct sim_search *search)
{
    return (size_t)search->study->demand.end_count * sizeof(int);
}

static void add(struct sim_search *search, int family, const int *nodes)
{
    size_t bytes = placement_bytes(search);
    for (int i = 0; i < search->count; i++)
        if (memcmp(search->candidates[i].nodes, nodes, bytes) == 0)
            return;
    struct sim_candidate *candidate = SIM_PUSH(search->candidates, search->count);
    *candidate =
        (struct sim_candidate){.nodes = memcpy(sl_alloc(bytes), nodes, bytes), .family = family};
    sim_find_features(search->study, candidate);
}

struct ordering {
    const struct sim_candidate *candidates;
    enum sim_feature feature;
};

static int by_feature(const void *a, const void *b, void *context)
{
    const struct ordering *ordering = context;
    int one = *(const int *)a, other = *(const int *)b;
    int order = SIM_ORDER(ordering->candidates[one].features[ordering->feature],
                          ordering->candidates[other].features[ordering->feature]);
    return order ? order : one - other;
}

/* The candidates' positions, to be freed. */
static int *order_by(const struct sim_search *search, enum sim_feature feature)
{
    int *order = SIM_ZEROED(int, search->count);
    for (int i = 0; i < search->count; i++)
        order[i] = i;
    qsort_r(order, (size_t)search->count, sizeof *order, by_feature,
            &(struct ordering){search->candidates, feature});
    return order;
}

static void draw_family(struct sim_search *search, const struct sim_puzzle *puzzle, int family,
                        int count)
{
    uint64_t random = sim_hash((uint64_t)search->study->scenario.seed, 4 + (uint64_t)family);
    int *nodes = sl_alloc(placement_bytes(search)), known = search->count;
    int *orders[] = {order_by(search, SIM_HOP_BYTES), order_by(search, SIM_LOG_BUSIEST)};
    for (int i = 0; i < count; i++) {
        sim_begin_step(search->study->venue, DRAWING * (family - 1) / (SIM_FAMILY_COUNT - 1),
                       DRAWING * family / (SIM_FAMILY_COUNT - 1), i, count);
        if (FAMILIES[family].improves)
            memcpy(nodes, search->candidates[orders[i % 2][i / 2 % known]].nodes,
                   placement_bytes(search));
        FAMILIES[family].place(puzzle, &random, nodes);
        add(search, family, nodes);
    }
    free(orders[0]);
    free(orders[1]);
    free(nodes);
}

struct sim_search sim_search_begin(const struct sim_study *study, int sample_count)
{
    struct sim_search search = {.study = study};
    struct sim_puzzle puzzle;
    sim_puzzle_make(&puzzle, study);
    sim_begin_step(study->venue, 0, 0, 0, 1);
    add(&search, 0, study->nodes);
    for (int family = 1; family < SIM_FAMILY_COUNT; family++)
        if (FAMILIES[family].place != sim_place_tiles || study->demand.axis_count > 1)
            draw_family(&search, &puzzle, family, (int)ceil(FAMILIES[family].draws * sample_count));
    sim_puzzle_destroy(&puzzle);
    return search;
}

void sim_search_destroy(struct sim_search *search)
{
    for (int i = 0; i < search->count; i++)
        free(search->candidates[i].nodes);
    free(search->candidates);
}

sl_status sim_search_simulate(struct sim_search *search, int candidate)
{
    struct sim_candidate *sample = &search->candidates[candidate];
    if (sample->is_simulated)
        return SL_OK;
    sample->is_simulated = true;
    search->simulated_count++;
    return sim_study_simulate(search->study, sample->nodes, &sample->time_ps, NULL);
}

static int most_promising(struct sim_search *search)
{
    const struct sim_candidate *candidates = search->candidates;
    sim_predict(search->candidates, search->count, (uint64_t)search->study->scenario.seed);
    int best = 0;
    for (int i = 1; i < search->count; i++)
        if (!candidates[i].is_simulated &&
            (best == 0 || candidates[i].predicted_ps < candidates[best].predicted_ps))
            best = i;
    return best;
}

static sl_status take_sample(struct sim_search *search, int candidate, int sample_count)
{
    sim_begin_step(search->study->venue, DRAWING, 1, search->simulated_count, sample_count);
    return sim_search_simulate(search, candidate);
}

/* Half of the samples span the good and the bad, for the trees to learn from. */
sl_status sim_search_run(struct sim_search *search, int sample_count)
{
    sample_count = SL_MIN(sample_count, search->count);
    int *order = order_by(search, SIM_LOG_BUSIEST), lessons = sample_count / 2;
    sl_status status = take_sample(search, 0, sample_count);
    for (int i = 0; i < lessons && status == SL_OK; i++)
        status = take_sample(search, order[i * search->count / lessons], sample_count);
    free(order);
    while (search->simulated_count < sample_count && status == SL_OK)
        status = take_sample(search, most_promising(search), sample_count);
    return status;
}

const struct sim_candidate *sim_search_best(const struct sim_search *search)
{
    const struct sim_candidate *best = search->candidates;
    for (const struct sim_candidate *next = best; next < search->candidates + search->count; next++)
        if (next->is_simulated && next->time_ps < best->time_ps)
            best = next;
    return best;
}
