/* The simulator's web pages, which are made of the same parts as a real job's report. */
#ifndef SL_SIM_PAGE_PAGE_H
#define SL_SIM_PAGE_PAGE_H
#include "sim/engine/result.h"
#include "sim/flow_model/model.h"

#include <jansson.h>

/* A run's figures, and maps of its links. */
sl_status sim_run_page_write(const char *path, json_t *figures, const struct sim_result *result);

/* The same, by the flow model. */
sl_status sim_flow_page_write(const char *path, json_t *figures,
                              const struct sim_topology *topology,
                              const struct sim_flow_loads *loads);

/* The curves of a sweep's figures. */
sl_status sim_sweep_page_write(const char *path, json_t *figures);

#endif
