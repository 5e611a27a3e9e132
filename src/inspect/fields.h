/* Making and reading the fields of a record. */
#ifndef SL_INSPECT_FIELDS_H
#define SL_INSPECT_FIELDS_H
#include "report/json_text.h"

#include <stdbool.h>

/* For a field that is missing or of another type, these give "", -1 and NULL. */
const char *sl_text_field(const json_t *object, const char *name);
json_int_t sl_number_field(const json_t *object, const char *name);
json_t *sl_array_field(const json_t *object, const char *name);

bool sl_field_is(const json_t *object, const char *name, const char *text);

/* The description of a rank, or NULL. */
json_t *sl_record_rank(const json_t *record, json_int_t rank);

#endif
