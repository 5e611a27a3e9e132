/* A page that needs no other file and no network: a style, the parts of page/parts.js, a script
 * that draws with those, and its data. The data is never markup, whatever its strings hold. */
#ifndef SL_REPORT_PAGE_H
#define SL_REPORT_PAGE_H
#include "base/status.h"

#include <jansson.h>

/* The files in page/. */
extern const unsigned char sl_page_css[], sl_parts_js[], sl_traffic_js[];

/* `script` passes its function to the parts' `drawPage`. */
sl_status sl_page_write(const char *path, const unsigned char *script, const json_t *data);

/* Writes the data alone. */
sl_status sl_page_write_data(const char *path, const json_t *data);

#endif
