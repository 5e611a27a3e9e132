/* The commands of `sluice sim`, each with a row in main.c. Under mpiexec every rank runs the
 * command, and only what rank 0 prints is seen; only that one should write files. */
#ifndef SL_SIM_COMMAND_H
#define SL_SIM_COMMAND_H
#include "sim/scenario/trial.h"

struct sim_command {
    const char *summary;
    void (*print_help)(void);
    /* Takes the words after its name. SL_ERR_ARG means that they were wrong. */
    sl_status (*run)(int count, char **words, struct sim_venue venue);
};

extern const struct sim_command sim_run_command, sim_experiment_command;
extern const struct sim_command sim_routes_command, sim_flow_command, sim_place_command;
extern const struct sim_command sim_sweep_command, sim_train_command;

/* These take the words that the scenario was read from, and fail for an option among them that it
 * has no use for: of the second, any in the table unless there is a trace. */
sl_status sim_refuse_needless(const struct sim_scenario *scenario, int count, char **words);
sl_status sim_refuse_without_trace(const struct sim_scenario *scenario,
                                   const struct sim_option *table, int count, char **words);
/* Fails for any of the options, which end with NULL, that the words have. */
sl_status sim_refuse_in_command(const char *command, const char *const *options, int count,
                                char **words);
/* Whether --load has an effect. */
bool sim_has_load(const struct sim_scenario *scenario);

/* What a command that has a page may be asked for. */
struct sim_outputs {
    bool is_json;
    const char *page;
};
extern const struct sim_option sim_output_options[];

/* Fails in all processes if the file cannot be written, or is one of the inputs. Call it once they
 * are read, and before the work. The path may be NULL. */
sl_status sim_check_output(const char *path, struct sim_venue venue);
/* Whether this process is to write a page. */
bool sim_outputs_has_page(const struct sim_outputs *outputs, struct sim_venue venue);
/* By one of the next two. */
void sim_outputs_print(const struct sim_outputs *outputs, const char *name, int version,
                       json_t *figures);

/* Prints the object after its "format", which is "sluice-sim-NAME", and its "version". */
void sim_print_json(const char *name, int version, json_t *object);

/* Prints a line for each member, and a table for each array of objects. */
void sim_print_figures(json_t *object);

/* Progress appears on standard error after a second on a terminal, and after five elsewhere. Erase
 * it before printing. */
void sim_progress_show(double fraction, int64_t now_ps);
void sim_progress_begin_part(double from, double to);
void sim_progress_erase(void);

/* The ranks of this MPI job. */
struct sim_peers sim_job_peers(void);

#endif
