/* `sluice bench generate`. src/generate sends. */
#include "base/clock.h"
#include "base/settings.h"
#include "base/text.h"
#include "cli/study.h"

#include <inttypes.h>

enum { BY_AGENT, DURATION, MEDIAN_LATE, P99_LATE, WORST_LATE, JITTER, AGENT_CPU, FIGURES };

static const struct sl_column COLUMNS[] = {
    {"transport", NULL, "transport", 0, 0},
    {"offload", NULL, "offload", 0, 0},
    {"bytes", NULL, "bytes", 1, 0},
    {"by agent", NULL, "sent_by_agent", 1, 0},
    {"messages/s", NULL, "messages_per_s", 1, 0},
    {"MB/s", NULL, "bytes_per_s", 1e-6, 2},
    {"late us", "lateness_ns", "median", 1e-3, 1},
    {"99%", "lateness_ns", "p99", 1e-3, 1},
    {"worst", "lateness_ns", "worst", 1e-3, 1},
    {"jitter us", NULL, "arrival_jitter_ns", 1e-3, 1},
    {"agent ms", NULL, "agent_cpu_ns", 1e-6, 1},
};

static json_t *make_row(const struct sl_study *study, int64_t bytes, const double *figures)
{
    double rate = (double)study->count * SL_NS_PER_S / SL_MAX(figures[DURATION], 1);
    return json_pack(
        "{sI sI sI sb sI sf sf sf s{sf sf sf} sf sf}", "count", (json_int_t)study->count, "burst",
        (json_int_t)study->burst, "gap_ns", (json_int_t)study->gap_ns, "compute", study->computes,
        "sent_by_agent", (json_int_t)figures[BY_AGENT], "duration_ns", figures[DURATION],
        "messages_per_s", rate, "bytes_per_s", rate * (double)bytes, "lateness_ns", "median",
        figures[MEDIAN_LATE], "p99", figures[P99_LATE], "worst", figures[WORST_LATE],
        "arrival_jitter_ns", figures[JITTER], "agent_cpu_ns", figures[AGENT_CPU]);
}

static const struct sl_study_table TABLE = {FIGURES, make_row, COLUMNS, SL_COUNT_OF(COLUMNS)};

static sl_status generate(int count, char **words)
{
    struct sl_study study = {.name = "generate",
                             .letters = "cbgw",
                             .rounds = 1,
                             .count = 10000,
                             .burst = 1,
                             .gap_ns = INT64_C(100) * SL_NS_PER_US};
    sl_status status = sl_study_read(&study, "64", count, words);
    if (status != SL_OK)
        return status;
    if (study.transports.count == 0)
        sl_choices_add(&study.transports, sl_transport_in_force());
    if (study.layouts.count == 0)
        sl_choices_add(&study.layouts, sl_settings.offload);

    const int64_t numbers[] = {study.count, study.burst, study.gap_ns, study.computes};
    char texts[SL_COUNT_OF(numbers)][SL_BYTES_TEXT];
    const char *arguments[SL_COUNT_OF(numbers) + 1] = {0};
    for (size_t i = 0; i < SL_COUNT_OF(numbers); i++) {
        snprintf(texts[i], sizeof texts[i], "%" PRId64, numbers[i]);
        arguments[i] = texts[i];
    }
    return sl_study_report(&study, "libexec/sluice-generate", arguments, &TABLE);
}

const struct sl_command sl_generate_command = {
    .name = "generate",
    .help = "Usage: sluice bench generate [OPTION...] [-- MPIEXEC_OPTION...]\n\n"
            "Has one rank's agent send bursts of messages to another rank at set times, while the\n"
            "program's thread is outside the library, and reports how well it kept to them.\n\n"
            "  --count N         messages in all (10000), of 64 bytes unless --size says\n"
            "  --burst N         messages sent together (1)\n"
            "  --gap TIME        from the start of one burst to that of the next (100us)\n"
            "  --compute         the program's thread computes, and does not sleep\n" SL_STUDY_HELP
            "\nRepeat --transport and --offload to compare several. Where the layout has no\n"
            "collectives, the program's thread sends.\n\n"
            "Example: sluice bench generate --count 8000 --size 1K --burst 8 --gap 1ms\n",
    .run = generate,
};
