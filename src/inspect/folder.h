/* Where records are kept. `setting` is a value of SLUICE_RECORDS. */
#ifndef SL_INSPECT_FOLDER_H
#define SL_INSPECT_FOLDER_H
#include "base/status.h"

#include <jansson.h>
#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

/* In the folder that Sluice chooses, older ones are deleted. */
enum { SL_KEPT_RECORDS = 100 };

bool sl_folder_has_record(const char *setting, uint64_t job_id);

/* Writes a new file that only the user can read, and makes the folder if need be. Fails with
 * SL_ERR_FILE_EXISTS if the job has its record already. */
sl_status sl_folder_add(const char *setting, uint64_t job_id, const json_t *record,
                        char path[PATH_MAX]);

sl_status sl_folder_newest(const char *setting, char path[PATH_MAX]);

#endif
