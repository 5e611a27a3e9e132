/* The inside of a replay. Each process has the whole trace, and plays the ranks of its own nodes.
 */
#ifndef SL_SIM_REPLAY_PLAYER_H
#define SL_SIM_REPLAY_PLAYER_H
#include "model/model.h"
#include "sim/replay/matching.h"
#include "sim/replay/replay.h"
#include "sim/trace/schedules.h"

enum { SIM_OP_OVER = UINT32_MAX };

/* Only its own process counts in these, so that the sum over all is right. */
struct sim_rank_counts {
    int64_t end_ps, computing_ps;
    int64_t messages, bytes; /* That it has sent. */
    int64_t stuck_op;        /* From 1. */
};

struct sim_player {
    struct sim_workload workload;
    struct sim_replay_choices choices; /* With its trace and its nodes. */
    struct sim_trace *own_trace;
    int *own_nodes;
    struct sl_model model; /* With no ranges, hosts cost nothing. */

    int *first_ranks, *next_ranks; /* Each node's, as a list that ends with -1. */
    uint32_t *needs;               /* By operation: how many are unmet, or SIM_OP_OVER. */
    struct sim_rank_counts *counts;
    bool *is_played; /* By rank. */
    int64_t played_ops, finished_ops;

    struct sl_table tasks;
    struct sl_list due;       /* Tasks that go on at once. */
    struct sim_map free_from; /* When a rank's CPU is free, or its next send may begin. */
    struct sim_schedules schedules;
    struct sim_matching matching;
    struct sim_courier courier;
};

/* player.c: sets the workload's callbacks for the events, and all from `first_ranks` on. */
void sim_player_open(struct sim_player *player, const struct sim_topology *topology);
void sim_player_close(struct sim_player *player);

/* outcome.c */
sl_status sim_player_finish(struct sim_workload *workload, struct sim_network *network);
void sim_player_report(const struct sim_workload *workload, json_t *figures);

#endif
