/* Predicting the time of a placement, and finding a better one. */
#include "sim/base/random.h"
#include "sim/experiment/experiment.h"
#include "sim/place/search.h"

#define TREE "pgft:m=32x16,w=1x8"
#define JOB "stencil:4x8x8"
#define NODES "random:256"

/* Of pairs of candidates that were not learned from, and whose times differ. */
struct score {
    int pairs;
    double by_trees, by_hops, by_busiest;
};

/* A tie is half right. */
static double credit(double lead, double true_lead)
{
    return lead == 0 ? 0.5 : (lead > 0) == (true_lead > 0);
}

static void score_unseen(const struct sim_search *search, struct score *score)
{
    const struct sim_candidate *end = search->candidates + search->count;
    for (const struct sim_candidate *a = search->candidates; a < end; a++) {
        for (const struct sim_candidate *b = a + 1; b < end; b++) {
            double lead = a->time_ps - b->time_ps;
            if (a->is_simulated || b->is_simulated || lead == 0)
                continue;
            score->pairs++;
            score->by_trees += credit(a->predicted_ps - b->predicted_ps, lead);
            score->by_hops += credit(a->features[SIM_HOP_BYTES] - b->features[SIM_HOP_BYTES], lead);
            score->by_busiest +=
                credit(a->features[SIM_LOG_BUSIEST] - b->features[SIM_LOG_BUSIEST], lead);
        }
    }
}

static void report_score(struct sim_lab *lab, struct score score, const char *of_what)
{
    sim_finding(lab, score.by_trees / score.pairs, "our aim: above hop-bytes",
                score.by_trees > score.by_hops, "Pairs ranked right %s, by the trees", of_what);
    sim_finding(lab, score.by_hops / score.pairs, NULL, SIM_FOR_COMPARISON, "  by hop-bytes");
    sim_finding(lab, score.by_busiest / score.pairs, NULL, SIM_FOR_COMPARISON,
                "  by the busiest link");
}

static double explained_variance(const struct sim_search *search)
{
    double count = 0, sum = 0, squares = 0, errors = 0;
    for (int i = 0; i < search->count; i++) {
        const struct sim_candidate *candidate = &search->candidates[i];
        if (candidate->is_simulated)
            continue;
        count++;
        sum += candidate->time_ps;
        squares += pow(candidate->time_ps, 2);
        errors += pow(candidate->time_ps - candidate->predicted_ps, 2);
    }
    return 1 - errors / (squares - sum * sum / count);
}

/* All have their times. Those that are marked as not simulated are hidden from the trees. */
static void try_prediction(struct sim_lab *lab, struct sim_search *search)
{
    struct score third = {0}, families = {0};
    for (int i = 0; i < search->count; i++)
        search->candidates[i].is_simulated = i % 3 != 2;
    sim_predict(search->candidates, search->count, (uint64_t)lab->seed);
    score_unseen(search, &third);
    sim_finding(lab, explained_variance(search), NULL, SIM_FOR_COMPARISON,
                "R squared in an unseen third of %d placements", search->count);
    report_score(lab, third, "in that third");
    for (int family = 1; family < SIM_FAMILY_COUNT; family++) {
        for (int i = 0; i < search->count; i++)
            search->candidates[i].is_simulated = search->candidates[i].family != family;
        sim_predict(search->candidates, search->count, (uint64_t)lab->seed);
        score_unseen(search, &families);
    }
    report_score(lab, families, "within an unseen family");
}

static double mean_time_of(const struct sim_search *search, int family)
{
    double sum = 0, count = 0;
    for (int i = 0; i < search->count; i++) {
        sum += search->candidates[i].family == family ? search->candidates[i].time_ps : 0;
        count += search->candidates[i].family == family;
    }
    return sum / count;
}

static void try_search(struct sim_lab *lab, struct sim_search *search)
{
    lab->status = sim_search_run(search, SIM_DEFAULT_SAMPLES);
    double chosen_ps = sim_search_best(search)->time_ps;
    for (int i = 0; i < search->count && lab->status == SL_OK; i++)
        lab->status = sim_search_simulate(search, i);
    if (lab->status != SL_OK)
        return;
    double saved = 100 * (1 - chosen_ps / search->candidates[0].time_ps);
    sim_finding(lab, saved, "our aim: at least 25", saved >= 25,
                "Percent of time saved over ranks in order");
    sim_finding(lab, 100 * (1 - chosen_ps / mean_time_of(search, 1)), NULL, SIM_FOR_COMPARISON,
                "  over %s", sim_family_name(1));
    sim_finding(lab, 100 * (chosen_ps / sim_search_best(search)->time_ps - 1), NULL,
                SIM_FOR_COMPARISON, "Percent slower than the best of all candidates");
    try_prediction(lab, search);
}

static void try_mapping(struct sim_lab *lab)
{
    struct sim_study study =
        sim_study_default((struct sim_venue){lab->venue.peers, lab->venue.show_progress, NULL});
    study.scenario.topology = TREE;
    study.scenario.seed = lab->seed;
    study.traffic = JOB;
    study.scenario.replay.seating.node_list = NODES;
    if ((lab->status = sim_study_open(&study)) == SL_OK) {
        struct sim_search search = sim_search_begin(&study, SIM_DEFAULT_SAMPLES);
        try_search(lab, &search);
        sim_search_destroy(&search);
    }
    sim_study_destroy(&study);
}

const struct sim_experiment sim_mapping_experiment = {
    "mapping", "Learned placement of " JOB " on " NODES " nodes of " TREE, try_mapping};
