/* `sluice bench overlap`. bench/overlap.c measures. */
#include "base/settings.h"
#include "cli/study.h"

/* For the sender, and then for the receiver. */
enum { TRANSFER, OVERHEAD, AGENT, EXPOSED, IN_A_SIDE, FIGURES = 2 * IN_A_SIDE };

static const struct sl_column COLUMNS[] = {
    {"transport", NULL, "transport", 0, 0},
    {"offload", NULL, "offload", 0, 0},
    {"bytes", NULL, "bytes", 1, 0},
    {"send us", "send", "transfer_ns", 1e-3, 2},
    {"available %", "send", "availability", 100, 0},
    {"agent us", "send", "agent_cpu_ns", 1e-3, 1},
    {"exposed us", "send", "exposed_ns", 1e-3, 2},
    {"receive us", "receive", "transfer_ns", 1e-3, 2},
    {"available %", "receive", "availability", 100, 0},
    {"agent us", "receive", "agent_cpu_ns", 1e-3, 1},
    {"exposed us", "receive", "exposed_ns", 1e-3, 2},
};

static json_t *make_side(const double *figures)
{
    return json_pack("{sf sf sf sf sf}", "transfer_ns", figures[TRANSFER], "overhead_ns",
                     figures[OVERHEAD], "availability", 1 - figures[OVERHEAD] / figures[TRANSFER],
                     "agent_cpu_ns", figures[AGENT], "exposed_ns", figures[EXPOSED]);
}

static json_t *make_row(const struct sl_study *study SL_UNUSED, int64_t bytes SL_UNUSED,
                        const double *figures)
{
    return json_pack("{so so}", "send", make_side(figures), "receive",
                     make_side(figures + IN_A_SIDE));
}

static void choose_defaults(struct sl_study *study)
{
    /* Options of mpiexec may name other hosts, which shared memory does not reach. */
    if (study->transports.count == 0)
        study->transports = sl_settings.transport == SL_TRANSPORT_AUTO && study->mpiexec_count == 0
                                ? (struct sl_choices){{"shm", "tcp"}, 2}
                                : (struct sl_choices){{sl_transport_in_force()}, 1};
    if (study->layouts.count == 0) {
        sl_choices_add(&study->layouts, "none");
        sl_choices_add(&study->layouts, sl_settings.offload);
    }
}

static const struct sl_study_table TABLE = {FIGURES, make_row, COLUMNS, SL_COUNT_OF(COLUMNS)};

static sl_status overlap(int count, char **words)
{
    struct sl_study study = {.name = "overlap", .letters = "", .rounds = 3};
    sl_status status = sl_study_read(&study, "8,16K,128K,1M,8M", count, words);
    if (status != SL_OK)
        return status;
    choose_defaults(&study);
    return sl_study_report(&study, "libexec/sluice-bench", (const char *[]){"overlap", NULL},
                           &TABLE);
}

const struct sl_command sl_overlap_command = {
    .name = "overlap",
    .help = "Usage: sluice bench overlap [OPTION...] [-- MPIEXEC_OPTION...]\n\n"
            "Measures how much of a transfer's time the sender and the receiver can spend on\n"
            "computing, by Sandia's method, and the CPU time that the agent takes for it.\n"
            "What is exposed is the time in the calls after ample computing.\n\n" SL_STUDY_HELP
            "\nRepeat --transport and --offload to compare several. Unless given, they are shm\n"
            "and tcp, and none and the layout in force; N is 3.\n\n"
            "Example: sluice bench overlap --size 1M --offload none --offload data@any\n",
    .run = overlap,
};
