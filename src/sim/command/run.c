/* `sluice sim run`. */
#include "sim/command/command.h"
#include "sim/page/page.h"

enum { FORMAT_VERSION = 1 };

static void print_help(void)
{
    puts("Usage: sluice sim run --topology NAME:SIZES [OPTION...]\n\n"
         "Simulates a network packet by packet. A wrong name lists the right ones.\n");
    sim_options_print(sim_network_options, stdout);
    sim_options_print(sim_timing_options, stdout);
    sim_options_print(sim_packet_options, stdout);
    sim_options_print(sim_replay_options, stdout);
    sim_options_print(sim_seating_options, stdout);
    sim_options_print(sim_output_options, stdout);
    puts("\nExample: sluice sim run --topology dragonfly:p=4,a=8,h=4 --routing ugal --traffic "
         "adv:1");
}

static sl_status show_trial(const struct sim_trial *trial, const struct sim_outputs *outputs,
                            struct sim_venue venue)
{
    json_t *figures = sim_trial_figures(trial);
    sim_outputs_print(outputs, "run", FORMAT_VERSION, figures);
    sl_status status = sim_outputs_has_page(outputs, venue)
                           ? sim_run_page_write(outputs->page, figures, &trial->result)
                           : SL_OK;
    json_decref(figures);
    return status;
}

static sl_status run(int count, char **words, struct sim_venue venue)
{
    struct sim_scenario scenario = sim_scenario_default();
    struct sim_outputs outputs = {0};
    struct sim_option_group groups[] = {{sim_network_options, &scenario},
                                        {sim_timing_options, &scenario},
                                        {sim_packet_options, &scenario},
                                        {sim_replay_options, &scenario.replay},
                                        {sim_seating_options, &scenario.replay.seating},
                                        {sim_output_options, &outputs},
                                        {0}};
    sl_status status = sim_options_read(groups, count, words);
    if (status == SL_OK)
        status = sim_refuse_needless(&scenario, count, words);
    if (status == SL_OK)
        status = sim_refuse_without_trace(&scenario, sim_replay_options, count, words);
    if (status == SL_OK)
        status = sim_refuse_without_trace(&scenario, sim_seating_options, count, words);
    if (status != SL_OK)
        return status;
    struct sim_trial trial;
    status = sim_trial_prepare(&trial, &scenario, venue);
    if (status == SL_OK)
        status = sim_check_output(outputs.page, venue);
    if (status == SL_OK)
        status = sim_run(&trial.setup, &trial.result);
    if (status == SL_OK)
        status = show_trial(&trial, &outputs, venue);
    sim_trial_destroy(&trial);
    return status;
}

const struct sim_command sim_run_command = {"Simulate a network packet by packet", print_help, run};
