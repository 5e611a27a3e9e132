/* A report as JSON, which is also all that its page is drawn from. docs/traffic.md has the format.
 */
#ifndef SL_REPORT_DOCUMENT_H
#define SL_REPORT_DOCUMENT_H
#include "report/report.h"

#include <jansson.h>

/* The script that draws it, for sl_page_write. */
extern const unsigned char sl_traffic_js[];

/* Returns a new reference. `began_s` is the job's start, in seconds since 1970. */
json_t *sl_report_document(const struct sl_report *report, int64_t began_s);

#endif
