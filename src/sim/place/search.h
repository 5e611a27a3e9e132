/* The search for a placement: draw many, simulate a few, and learn from those which to try next. */
#ifndef SL_SIM_PLACE_SEARCH_H
#define SL_SIM_PLACE_SEARCH_H
#include "sim/place/prediction.h"

enum { SIM_FAMILY_COUNT = 7, SIM_DEFAULT_SAMPLES = 24 };

struct sim_search {
    const struct sim_study *study;
    struct sim_candidate *candidates; /* All differ. The first is the study's own. */
    int count, simulated_count;
};

const char *sim_family_name(int family);

/* Draws four candidates or so for each of the samples. */
struct sim_search sim_search_begin(const struct sim_study *study, int sample_count);
void sim_search_destroy(struct sim_search *search);

/* Does nothing if that has been done. */
sl_status sim_search_simulate(struct sim_search *search, int candidate);

/* Simulates so many, the study's own among them. */
sl_status sim_search_run(struct sim_search *search, int sample_count);

/* The quickest that has been simulated, or of equals the first. */
const struct sim_candidate *sim_search_best(const struct sim_search *search);

#endif
