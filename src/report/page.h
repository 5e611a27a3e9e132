/* A page that needs no other file and no network: a style, the parts of page/parts.js, a script
 * that draws with those, and its data. The data is never markup, whatever its strings hold. */
#ifndef SL_REPORT_PAGE_H
#define SL_REPORT_PAGE_H
#include "base/status.h"

#include <jansson.h>

/* `script` passes its function to the parts' `drawPage`; CMake's sluice_embed makes it of a file.
 * After a failure of either function, the file is as it was. */
sl_status sl_page_write(const char *path, const unsigned char *script, const json_t *data);

/* Writes the data alone. */
sl_status sl_page_write_data(const char *path, const json_t *data);

#endif
