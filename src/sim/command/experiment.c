/* `sluice sim experiment`. */
#include "sim/experiment/experiment.h"

#include "base/memory.h"
#include "sim/command/command.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FORMAT_VERSION = 1 };

struct settings {
    int seed;
    bool is_json;
};

static const struct sim_option OPTIONS[] = {
    {"seed", "N", SIM_WHOLE, offsetof(struct settings, seed), 0, INT_MAX, "1",
     "of all random choices"},
    {"json", NULL, SIM_FLAG, offsetof(struct settings, is_json),
     .help = "print the figures as JSON"},
    {0}};

static void print_help(void)
{
    puts("Usage: sluice sim experiment NAME [OPTION...]\n\n"
         "Tries a published method, and prints our figures beside those expected of it.\n");
    for (size_t i = 0; i < sim_experiment_count; i++)
        printf("  %-12s%s\n", sim_experiments[i]->name, sim_experiments[i]->summary);
    putchar('\n');
    sim_options_print(OPTIONS, stdout);
    puts("\nExample: sluice sim experiment gdmodk");
}

static const struct sim_experiment *find(const char *name)
{
    const char **names = sl_alloc_zeroed(sim_experiment_count, sizeof *names);
    for (size_t i = 0; i < sim_experiment_count; i++)
        names[i] = sim_experiments[i]->name;
    const char *const *found =
        sim_find_row("experiment", name, names, sim_experiment_count, sizeof *names);
    const struct sim_experiment *experiment = found ? sim_experiments[found - names] : NULL;
    free(names);
    return experiment;
}

static const char *text_of(const json_t *finding, const char *key)
{
    const char *text = json_string_value(json_object_get(finding, key));
    return text ? text : "";
}

static void print_findings(const struct sim_experiment *experiment, const json_t *findings)
{
    int width = 0;
    for (size_t i = 0; i < json_array_size(findings); i++)
        width = SL_MAX(width, (int)strlen(text_of(json_array_get(findings, i), "what")));
    sim_progress_erase();
    printf("%s\n\n", experiment->summary);
    if (json_array_size(findings))
        printf("%*s %9s  Expected\n", width, "", "Ours");
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *finding = json_array_get(findings, i), *met = json_object_get(finding, "met");
        const json_t *ours = json_object_get(finding, "ours");
        double value = json_is_real(ours) ? json_real_value(ours) : NAN;
        printf(fabs(value) >= 1000 ? "%-*s %9.0f" : "%-*s %9.3g", width, text_of(finding, "what"),
               value);
        if (*text_of(finding, "expected"))
            printf("  %s", text_of(finding, "expected"));
        puts(json_is_true(met) ? " (met)" : json_is_false(met) ? " (MISSED)" : "");
    }
}

static sl_status run(int count, char **words, struct sim_venue venue)
{
    if (count == 0) {
        print_help();
        return SL_OK;
    }
    const struct sim_experiment *experiment = find(words[0]);
    struct settings settings = {0};
    struct sim_option_group groups[] = {{OPTIONS, &settings}, {0}};
    sim_options_preset(groups);
    if (!experiment || sim_options_read(groups, count - 1, words + 1) != SL_OK)
        return SL_ERR_ARG;

    struct sim_lab lab = {
        .venue = venue, .seed = settings.seed, .findings = json_array(), .table = json_array()};
    experiment->run(&lab);
    json_t *document = json_pack("{s:s, s:s, s:i, s:o}", "experiment", experiment->name, "summary",
                                 experiment->summary, "seed", lab.seed, "findings", lab.findings);
    json_t *table = json_pack("{s:o}", "table", lab.table);
    if (json_array_size(lab.table) == 0)
        json_object_clear(table);
    json_object_update(document, table);
    if (lab.status == SL_OK && settings.is_json) {
        sim_print_json("experiment", FORMAT_VERSION, document);
    } else if (lab.status == SL_OK) {
        print_findings(experiment, lab.findings);
        sim_print_figures(table);
    }
    json_decref(table);
    json_decref(document);
    return lab.status;
}

const struct sim_command sim_experiment_command = {
    "Try a published method, and compare the figures", print_help, run};
