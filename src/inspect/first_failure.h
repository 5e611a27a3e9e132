/* Which failure of a job came first, and so is no consequence of another. */
#ifndef SL_INSPECT_FIRST_FAILURE_H
#define SL_INSPECT_FIRST_FAILURE_H
#include "base/scribe.h"
#include "inspect/inbox.h"

#include <jansson.h>

/* Takes a record that lacks only its failure. Returns a new reference, or NULL if there is none. */
json_t *sl_first_failure(const json_t *record, enum sl_ending ending, const struct sl_inbox *inbox);

#endif
