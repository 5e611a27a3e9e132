/* Names in JSON. On Linux a name is any bytes, and JSON holds only UTF-8. */
#ifndef SL_REPORT_JSON_TEXT_H
#define SL_REPORT_JSON_TEXT_H
#include <jansson.h>

/* A string of at most `room` bytes of the text, which need not end within them. Each byte
 * that is no part of a letter becomes a question mark. */
json_t *sl_json_text(const char *text, size_t room);

#endif
