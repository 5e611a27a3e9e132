/* A model as JSON. */
#ifndef SL_MODEL_FILE_H
#define SL_MODEL_FILE_H
#include "model/model.h"

#include <jansson.h>

/* The caller owns the result, which also has the model's errors and where offload pays. */
json_t *sl_model_to_json(const struct sl_model *model);

/* These fail with SL_ERR_OTHER, and name the member or the line at fault. */
sl_status sl_model_from_json(const json_t *document, struct sl_model *model);
sl_status sl_model_read(const char *path, struct sl_model *model);

#endif
