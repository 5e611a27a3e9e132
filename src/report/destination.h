/* Where a report goes: a page, and beside it the same name with .json in place of .html. */
#ifndef SL_REPORT_DESTINATION_H
#define SL_REPORT_DESTINATION_H
#include "base/status.h"

#include <limits.h>

#define SL_TRAFFIC_FORMAT "sluice-traffic"

struct sl_destination {
    char page[PATH_MAX], data[PATH_MAX]; /* Absolute, as a program may change its directory. */
};

/* Fails unless it ends in .html or .htm, so that a program's name is never taken for a report's. */
sl_status sl_destination_check_name(const char *name);

/* Also fails unless both files can be written. Changes no file. */
sl_status sl_destination_check(const char *name, struct sl_destination *destination);

/* Fails if the JSON would replace a file that is no report: the user has not named that one. */
sl_status sl_destination_check_data(const struct sl_destination *destination);

#endif
