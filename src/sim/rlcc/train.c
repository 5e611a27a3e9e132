/* The policy gradient is the analytic one of ADPG, which needs no critic: a higher rate can only
 * raise the signal, so an action should have been lower in proportion to the signals after it. */
#include "sim/rlcc/train.h"

#include "sim/base/array.h"
#include "sim/base/random.h"
#include "sim/rlcc/boost.h"

#include <stdlib.h>
#include <string.h>

enum { WATCHED_FLOWS = 256, MOST_STEPS = 64, HORIZON = 15, IMITATION_ROUNDS = 3 };
/* A shorter training also has fewer examples for the trees. */
enum { UPDATES_FOR_A_LESSON = 50, UPDATES_FOR_A_CROWD = 200 };
#define DISCOUNT 0.99
#define LEARNING_RATE 0.01

/* Each is long enough for about MOST_STEPS decisions of a flow. */
static const struct sim_bout LESSONS[] = {
    {SIM_INCAST, 4, 0, 900 * SIM_US},
    {SIM_INCAST, 8, 0, 900 * SIM_US},
    {SIM_INCAST, 32, 0, 1400 * SIM_US},
    {SIM_ALL_TO_ALL, 24, 0, 500 * SIM_US},
};
enum { LESSON_COUNT = SL_COUNT_OF(LESSONS) };

/* For the trees alone. Flows that send less than a packet in a round trip decide late, and go
 * through states that the lessons never reach. */
static const struct sim_bout CROWDS[] = {{SIM_INCAST, 1024, 0, 20 * SIM_MS},
                                         {SIM_INCAST, 6144, 0, 120 * SIM_MS}};

/* A flow's decisions in one run. Each label is the network's action, whoever had the say. */
struct history {
    struct sim_decision steps[MOST_STEPS];
    int count;
};

struct school {
    struct sim_training *training;
    uint64_t random;
    int64_t simulated_ps;
    bool trees_decide;
    double typical_share; /* That a flow starts with. */
    struct history histories[WATCHED_FLOWS];
    SIM_ARRAY(struct sim_decision) examples; /* For the trees. */
};

static double draw_factor(struct school *school, double most)
{
    return pow(most, 2 * sim_random_fraction(&school->random) - 1);
}

/* From the full rate, a short run would teach nothing but slowing down. */
static void start_at_random(const struct sim_controller *controller, struct sim_control *control)
{
    struct school *school = ((const struct sim_agent *)controller)->model;
    double share = fmin(school->typical_share * draw_factor(school, 3), 1);
    control->congestion.rlcc.share = (int32_t)(share * SL_RLCC_FULL_SHARE);
    sl_rlcc_act(&control->congestion, &control->path, 0);
}

static int32_t decide(void *model, struct sim_control *control)
{
    struct school *school = model;
    int32_t action = sim_decide_by_perceptron(&school->training->perceptron, control);
    if (control->flow < WATCHED_FLOWS && school->histories[control->flow].count < MOST_STEPS) {
        struct history *history = &school->histories[control->flow];
        struct sim_decision *step = &history->steps[history->count++];
        memcpy(step->features, control->congestion.rlcc.features, sizeof step->features);
        step->label = action;
    }
    return school->trees_decide ? sim_decide_by_trees(school->training->trees, control) : action;
}

static sl_status hold_lesson(struct school *school, struct sim_bout bout)
{
    for (int flow = 0; flow < WATCHED_FLOWS; flow++)
        school->histories[flow].count = 0;
    school->typical_share =
        draw_factor(school, 2) * sim_bout_capacity_gbps(bout) / SIM_ARENA_GBPS / bout.flow_count;
    school->simulated_ps += bout.duration_ps;
    struct sim_agent agent = sim_agent_make("pupil", decide, school);
    agent.controller.on_start = start_at_random;
    struct sim_trial trial;
    sl_status status =
        sim_bout_run(&trial, (struct sim_venue){0}, sim_random_below(&school->random, INT32_MAX),
                     bout, &agent.controller);
    sim_trial_destroy(&trial);
    return status;
}

/* The loss's derivative by the action of a step: the mean of the discounted signals that followed,
 * and for smoothness its distance from the actions that did. */
static double slope_of(const struct sim_decision *step)
{
    double sum = 0, weight = 1;
    for (int later = 1; later <= HORIZON; later++) {
        sum += weight * step[later].features[SL_RLCC_SIGNAL] + step->label - step[later].label;
        weight *= DISCOUNT;
    }
    return sum / HORIZON / SL_RLCC_ONE;
}

/* Every lesson and every flow in it weighs the same. Returns the mean squared signal. */
static double add_gradient(const struct school *school, int flow_count, double *gradient)
{
    double squares = 0;
    for (const struct history *history = school->histories;
         history < school->histories + flow_count; history++) {
        int count = history->count - HORIZON;
        for (int i = 0; i < count; i++) {
            const struct sim_decision *step = &history->steps[i];
            double weight = 1.0 / count / flow_count / LESSON_COUNT;
            sim_perceptron_add_gradient(&school->training->perceptron, step->features,
                                        weight * slope_of(step), gradient);
            squares +=
                weight * pow((double)step[HORIZON].features[SL_RLCC_SIGNAL] / SL_RLCC_ONE, 2);
        }
    }
    return squares;
}

static sl_status train_network(struct school *school, int update_count,
                               void (*show_progress)(double, int64_t))
{
    struct sim_training *training = school->training;
    struct sim_optimiser optimiser = {0};
    int tenth = SL_MAX(update_count / 10, 1);
    double first_squares = 0, last_squares = 0;
    sim_perceptron_init(&training->perceptron, &school->random);
    for (int update = 0; update < update_count; update++) {
        double gradient[SIM_WEIGHTS] = {0}, squares = 0, done = (double)update / update_count;
        for (int i = 0; i < LESSON_COUNT; i++) {
            sl_status status = hold_lesson(school, LESSONS[i]);
            if (status != SL_OK)
                return status;
            squares += add_gradient(school, LESSONS[i].flow_count, gradient);
        }
        sim_perceptron_descend(&training->perceptron, &optimiser, gradient,
                               LEARNING_RATE * (1 - done));
        first_squares += update < tenth ? squares : 0;
        last_squares += update >= update_count - tenth ? squares : 0;
        if (show_progress)
            show_progress(done, school->simulated_ps);
    }
    training->first_signal = sqrt(first_squares / tenth);
    training->last_signal = sqrt(last_squares / tenth);
    return SL_OK;
}

static sl_status gather_examples(struct school *school, struct sim_bout bout)
{
    sl_status status = hold_lesson(school, bout);
    for (int flow = 0; flow < WATCHED_FLOWS; flow++)
        for (int i = 0; i < school->histories[flow].count; i++)
            SIM_APPEND(school->examples) = school->histories[flow].steps[i];
    school->training->example_count = (int)school->examples.count;
    return status;
}

/* After the first round the trees steer, and so learn what to do where their own errors lead. */
static sl_status distil(struct school *school, int update_count)
{
    struct sim_training *training = school->training;
    int lessons = SL_MAX(update_count / UPDATES_FOR_A_LESSON, 1) * LESSON_COUNT;
    int crowds = update_count / UPDATES_FOR_A_CROWD;
    sl_status status = SL_OK;
    for (int round = 0; round < IMITATION_ROUNDS && status == SL_OK; round++) {
        for (int i = 0; i < lessons && status == SL_OK; i++)
            status = gather_examples(school, LESSONS[i % LESSON_COUNT]);
        for (int i = 0; i < crowds && status == SL_OK; i++)
            status = gather_examples(school, CROWDS[i % SL_COUNT_OF(CROWDS)]);
        if (status == SL_OK)
            training->imitation_error =
                sim_boost(school->examples.items, training->example_count, training->trees) /
                SL_RLCC_ONE;
        school->trees_decide = true;
    }
    return status;
}

sl_status sim_rlcc_train(int seed, int update_count, void (*show_progress)(double, int64_t),
                         struct sim_training *training)
{
    *training = (struct sim_training){0};
    struct school *school = sl_alloc_zeroed(1, sizeof *school);
    school->training = training;
    school->random = sim_hash((uint64_t)seed, 4);
    sl_status status = train_network(school, update_count, show_progress);
    if (status == SL_OK)
        status = distil(school, update_count);
    free(school->examples.items);
    free(school);
    return status;
}
