#include "model/file.h"
#include "sim/base/inputs.h"
#include "sim/replay/player.h"

#include <limits.h>

#define AT(member) offsetof(struct sim_replay_choices, member)

const struct sim_option sim_replay_options[] = {
    {"trace", "PATHS", SIM_TEXT, AT(traces),
     .help = "replay OTF2 folders or GOAL files, with commas between jobs"},
    {"model", "FILE", SIM_TEXT, AT(model),
     .help = "what a message costs a host, from sluice bench model [nothing]"},
    {"eager", "BYTES", SIM_BYTES, AT(eager_bytes), 1, INT_MAX,
     .help = "the longest message that needs no receive [the library's]"},
    {"transport", "rdma|tcp", SIM_CHOICE, AT(transport), .preset = "rdma",
     .help = "with tcp, handshakes, windows and acknowledgements count"},
    {"local-rate", "GBPS", SIM_RATE, AT(local_gbps), 0.01, 1e5, "80Gb/s",
     "of a copy within a node"},
    {"local-latency", "TIME", SIM_TIME, AT(local_latency_ps), 0, SIM_MS, "200ns",
     "of a message within a node"},
    {0}};

static double progress(const struct sim_workload *workload)
{
    const struct sim_player *player = (const struct sim_player *)workload;
    return player->played_ops ? (double)player->finished_ops / (double)player->played_ops : -1;
}

static void destroy(struct sim_workload *workload)
{
    struct sim_player *player = (struct sim_player *)workload;
    if (workload->start)
        sim_player_close(player);
    sim_trace_free(player->own_trace);
    free(player->own_nodes);
    free(player);
}

static sl_status read_files(struct sim_player *player, const struct sim_setup *setup)
{
    struct sim_replay_choices *choices = &player->choices;
    if (choices->model)
        sim_note_input(choices->model);
    sl_status status = choices->model ? sl_model_read(choices->model, &player->model) : SL_OK;
    if (status == SL_OK && !choices->trace) {
        status = sim_trace_read(choices->traces, &player->own_trace);
        choices->trace = player->own_trace;
    }
    if (status == SL_OK && !choices->nodes) {
        choices->nodes = player->own_nodes =
            sl_alloc_zeroed((size_t)choices->trace->rank_count, sizeof(int));
        status = sim_seat_ranks(&choices->seating, setup->topology, setup->seed,
                                choices->trace->jobs.items, choices->trace->jobs.count,
                                player->own_nodes);
    }
    return status;
}

sl_status sim_replay_make(const struct sim_replay_choices *choices, struct sim_setup *setup)
{
    struct sim_player *player = sl_alloc_zeroed(1, sizeof *player);
    player->workload = (struct sim_workload){.progress = progress,
                                             .finish = sim_player_finish,
                                             .report = sim_player_report,
                                             .destroy = destroy};
    player->choices = *choices;
    sl_status status = read_files(player, setup);
    if (status != SL_OK) {
        destroy(&player->workload);
        return status;
    }
    sim_player_open(player, setup->topology);
    setup->workload = &player->workload;
    setup->warm_ps = 0;
    setup->end_ps = SIM_NEVER;
    return SL_OK;
}
