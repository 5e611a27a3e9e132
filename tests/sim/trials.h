/* Running the simulator in a test. */
#ifndef TESTS_SIM_TRIALS_H
#define TESTS_SIM_TRIALS_H
#include "base/memory.h"
#include "sim/scenario/trial.h"
#include "support/unit.h"

#include <math.h>

#define assert_ok(call) \
    ((call) == SL_OK ? (void)0 : (print_error("%s\n", sl_failure_text()), fail()))

/* Takes the options of `sluice sim run`. */
#define run_trial(trial, ...)                                                                 \
    assert_ok(sim_trial_run_script(trial, (struct sim_venue){0}, (struct sim_flow_script){0}, \
                                   sl_format(__VA_ARGS__)))

#define assert_within(got, want, part) assert_within_at(got, want, part, __FILE__, __LINE__)

static inline void assert_within_at(double got, double want, double part, const char *file,
                                    int line)
{
    if (fabs(got - want) <= part * fabs(want))
        return;
    print_error("%g is not within %g%% of %g\n", got, 100 * part, want);
    _fail(file, line);
}

#endif
