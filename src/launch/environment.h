/* The variables that ranks start with, and among them those that swap Sluice in. */
#ifndef SL_LAUNCH_ENVIRONMENT_H
#define SL_LAUNCH_ENVIRONMENT_H
#include "base/status.h"
#include "launch/plan.h"

/* Each copies NAME=value, over any earlier value of the name. */
void sl_environment_put(struct sl_environment *environment, const char *assignment);
void sl_environment_format(struct sl_environment *environment, const char *format, ...)
    SL_PRINTF(2);

/* The same for each of a list that ends with NULL. The list may itself be NULL. */
void sl_environment_put_all(struct sl_environment *environment, char *const *assignments);

void sl_environment_release(struct sl_environment *environment);

/* A variable's value, or NULL. */
const char *sl_environment_get(const struct sl_environment *environment, const char *name);

/* Adds or removes what makes the loader take MPI libraries from this program's installation. The
 * user's own audit libraries stay. */
sl_status sl_environment_set_swap(struct sl_environment *environment, bool wanted);

#endif
