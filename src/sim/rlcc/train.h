/* Making RL-CC's policy: a network is trained on the packet engine, and trees then learn to imitate
 * it. The result depends on the seed alone. */
#ifndef SL_SIM_RLCC_TRAIN_H
#define SL_SIM_RLCC_TRAIN_H
#include "policy/trees.h"
#include "sim/rlcc/arena.h"
#include "sim/rlcc/perceptron.h"

enum { SIM_TRAINING_UPDATES = 400 };

struct sim_training {
    struct sim_perceptron perceptron;
    struct sl_tree trees[SL_TREES];
    /* Roots of mean squares: of the signal in the first and the last tenth of the updates, and of
     * the trees' actions less the network's. */
    double first_signal, last_signal, imitation_error;
    int example_count;
};

/* `show_progress` may be NULL. */
sl_status sim_rlcc_train(int seed, int update_count, void (*show_progress)(double, int64_t),
                         struct sim_training *training);

#endif
