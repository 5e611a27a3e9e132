#include "sim/experiment/experiment.h"

#include "base/memory.h"

#include <stdlib.h>

extern const struct sim_experiment sim_dmodk_experiment, sim_gdmodk_experiment;
extern const struct sim_experiment sim_ugal_experiment, sim_qcn_switch_experiment,
    sim_acor_experiment, sim_lian_experiment;
extern const struct sim_experiment sim_flow_experiment, sim_mapping_experiment;
extern const struct sim_experiment sim_mvcm_experiment, sim_infiniband_experiment,
    sim_pfc_experiment, sim_drr_experiment, sim_datacenter_experiment, sim_baselines_experiment,
    sim_rlcc_experiment, sim_controllers_experiment;

const struct sim_experiment *const sim_experiments[] = {
    &sim_dmodk_experiment,       &sim_gdmodk_experiment,     &sim_ugal_experiment,
    &sim_qcn_switch_experiment,  &sim_acor_experiment,       &sim_lian_experiment,
    &sim_mvcm_experiment,        &sim_infiniband_experiment, &sim_drr_experiment,
    &sim_pfc_experiment,         &sim_baselines_experiment,  &sim_rlcc_experiment,
    &sim_controllers_experiment, &sim_datacenter_experiment, &sim_flow_experiment,
    &sim_mapping_experiment,
};
const size_t sim_experiment_count = SL_COUNT_OF(sim_experiments);

void sim_finding(struct sim_lab *lab, double ours, const char *expected, enum sim_verdict verdict,
                 const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    json_t *what = json_vsprintf(format, arguments);
    va_end(arguments);
    json_array_append_new(lab->findings,
                          json_pack("{s:o, s:o?, s:s?, s:o?}", "what", what, "ours",
                                    json_real(ours), "expected", expected, "met",
                                    verdict == SIM_FOR_COMPARISON ? NULL : json_boolean(verdict)));
}

static bool try_options(struct sim_lab *lab, struct sim_trial *trial, const char *format,
                        va_list arguments)
{
    *trial = (struct sim_trial){0};
    char *options = sl_vformat(format, arguments);
    if (lab->status == SL_OK)
        lab->status = sim_trial_run_script(trial, lab->venue, lab->script,
                                           sl_format("--seed %d %s", lab->seed, options));
    free(options);
    return lab->status == SL_OK;
}

bool sim_try(struct sim_lab *lab, struct sim_trial *trial, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    bool has_run = try_options(lab, trial, format, arguments);
    va_end(arguments);
    return has_run;
}

struct sim_reading sim_measure(struct sim_lab *lab, const char *format, ...)
{
    struct sim_trial trial;
    struct sim_reading reading = {0};
    const struct sim_deliveries *measured = &trial.result.counts.measured;
    va_list arguments;
    va_start(arguments, format);
    if (try_options(lab, &trial, format, arguments))
        reading =
            (struct sim_reading){sim_accepted_loads(&trial.result), sim_mean_latency_ns(measured),
                                 sim_mean_hops(measured), sim_detoured_fraction(measured)};
    va_end(arguments);
    sim_trial_destroy(&trial);
    return reading;
}
