/* A text file line by line, however it was saved. Any bytes are safe to read. */
#ifndef SL_SIM_BASE_LINES_H
#define SL_SIM_BASE_LINES_H
#include "base/status.h"

#include <stdbool.h>

enum { SIM_MOST_TEXT_BYTES = 64 * SL_MIB };

struct sim_lines {
    const char *origin; /* What a failure calls the text. Borrowed. */
    char *text, *next;
    bool is_file; /* The origin is then its path. */
    int number;   /* Of the latest line. */
};

/* Close the lines even after a failure. */
sl_status sim_lines_open(struct sim_lines *lines, const char *path);
sl_status sim_lines_copy(struct sim_lines *lines, const char *origin, const char *bytes,
                         size_t length);
void sim_lines_close(struct sim_lines *lines);

/* Without the blanks around it, or NULL at the end. The caller may cut it up, and it lasts until
 * the lines are closed. */
char *sim_lines_next(struct sim_lines *lines);

/* Fails with SL_ERR_ARG and "ORIGIN, line NUMBER: ...". */
sl_status sim_lines_fail(const struct sim_lines *lines, int number, const char *format, ...)
    SL_PRINTF(3);

#endif
