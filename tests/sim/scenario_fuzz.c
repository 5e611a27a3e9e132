/* The options of a run, with the names and parameters of its parts. */
#include "sim/scenario/trial.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    struct sim_scenario scenario = sim_scenario_default();
    scenario.topology = "dragonfly:1";
    scenario.cabling.most_ports = 2000;
    /* With a slash or a dot it could name any file. */
    if (sim_scenario_read(&scenario, text) == SL_OK && !strpbrk(scenario.topology, "/.")) {
        struct sim_trial trial;
        if (sim_trial_prepare(&trial, &scenario, (struct sim_venue){0}) == SL_OK) {
            double packet_ps = sim_ps_per_byte(scenario.cabling.gbps) * scenario.packet_bytes;
            trial.setup.end_ps = SL_MIN(trial.setup.end_ps, (int64_t)(30 * packet_ps));
            if (sim_run(&trial.setup, &trial.result) == SL_ERR_INTERN)
                abort();
        }
        sim_trial_destroy(&trial);
    }
    free(text);
    return 0;
}
