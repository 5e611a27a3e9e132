/* The program behind `sluice sim`. It is an MPI program, of one rank unless mpiexec starts it. */
#include "launch/plan.h"
#include "mpi/coll/choice/table.h"
#include "mpi/phase/phase.h"
#include "mpi/runtime/world.h"
#include "sim/base/inputs.h"
#include "sim/command/command.h"
#include "stream/owner.h"

#include <stdlib.h>
#include <string.h>

static const struct row {
    const char *name;
    const struct sim_command *command;
} COMMANDS[] = {
    {"run", &sim_run_command},       {"sweep", &sim_sweep_command},
    {"routes", &sim_routes_command}, {"flow", &sim_flow_command},
    {"place", &sim_place_command},   {"experiment", &sim_experiment_command},
    {"train", &sim_train_command},
};

static bool asks_for_help(const char *word)
{
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

static void print_help(void)
{
    puts("Usage: [mpiexec -n N] sluice sim COMMAND [--help]\n");
    for (size_t i = 0; i < SL_COUNT_OF(COMMANDS); i++)
        printf("  %-12s%s\n", COMMANDS[i].name, COMMANDS[i].command->summary);
    puts("\nExample: sluice sim run --topology mesh:8x8 --load 0.3");
}

static sl_status run(int count, char **words, struct sim_venue venue)
{
    if (count == 0 || asks_for_help(words[0])) {
        print_help();
        return SL_OK;
    }
    const struct row *row = SIM_FIND_ROW("command", words[0], COMMANDS);
    if (!row)
        return SL_ERR_ARG;
    for (int i = 1; i < count; i++) {
        if (asks_for_help(words[i])) {
            row->command->print_help();
            return SL_OK;
        }
    }
    return row->command->run(count - 1, words + 1, venue);
}

/* The library has read it, and a trace's collectives follow it. */
static void note_tuning_table(void)
{
    char path[PATH_MAX];
    sl_tuning_path(path);
    sim_note_input(path);
}

int main(int argc, char **argv)
{
    sl_engine_enter();
    sl_insist(sl_init());
    note_tuning_table();
    struct sim_peers peers = sim_job_peers();
    bool speaks = peers.rank == 0;
    if (!speaks && !freopen("/dev/null", "w", stdout))
        sl_insist(sl_fail_errno("cannot open /dev/null"));
    struct sim_venue venue = {&peers, speaks ? sim_progress_show : NULL, sim_progress_begin_part};
    sl_status status = run(argc - 1, argv + 1, venue);
    if (fflush(stdout) != 0 && status == SL_OK)
        status = sl_fail_errno("cannot write the output");
    sim_progress_erase();
    if (status != SL_OK && speaks)
        fprintf(stderr, "sluice: %s\n", sl_failure_text());
    sl_insist(sl_finalize());
    sl_engine_leave();
    if (status == SL_OK || !speaks)
        return EXIT_SUCCESS;
    return status == SL_ERR_ARG ? SL_EXIT_USAGE : EXIT_FAILURE;
}
