/* `sluice sim run`. */
#include "sim/command/command.h"

enum { FORMAT_VERSION = 1 };

struct outputs {
    bool is_json;
};

static const struct sim_option OUTPUT_OPTIONS[] = {{"json", NULL, SIM_FLAG,
                                                    offsetof(struct outputs, is_json),
                                                    .help = "print the figures as JSON"},
                                                   {0}};

static void print_help(void)
{
    puts("Usage: sluice sim run --topology NAME:SIZES [OPTION...]\n\n"
         "Simulates a network packet by packet. A wrong name lists the right ones.\n");
    sim_options_print(sim_network_options, stdout);
    sim_options_print(sim_packet_options, stdout);
    sim_options_print(OUTPUT_OPTIONS, stdout);
    puts("\nExample: sluice sim run --topology dragonfly:p=4,a=8,h=4 --routing ugal --traffic "
         "adv:1");
}

static void print_trial(const struct sim_trial *trial, const struct outputs *outputs)
{
    json_t *figures = sim_trial_figures(trial);
    if (outputs->is_json)
        sim_print_json("run", FORMAT_VERSION, figures);
    else
        sim_print_figures(figures);
    json_decref(figures);
}

static sl_status run(int count, char **words, struct sim_venue venue)
{
    struct sim_scenario scenario = sim_scenario_default();
    struct outputs outputs = {0};
    struct sim_option_group groups[] = {{sim_network_options, &scenario},
                                        {sim_packet_options, &scenario},
                                        {OUTPUT_OPTIONS, &outputs},
                                        {0}};
    sl_status status = sim_options_read(groups, count, words);
    if (status != SL_OK)
        return status;
    struct sim_trial trial;
    status = sim_trial_run(&trial, &scenario, venue);
    if (status == SL_OK)
        print_trial(&trial, &outputs);
    sim_trial_destroy(&trial);
    return status;
}

const struct sim_command sim_run_command = {"Simulate a network packet by packet", print_help, run};
