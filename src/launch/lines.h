/* Merges the output of many sources into whole lines. No I/O, and the caller tells the time.
 *
 * An unfinished line is held back. If it stays so, as a prompt does, it is shown and becomes the
 * open line: its source goes on with it, and the others wait. Only when they have waited too long,
 * or too much waits, is it cut with a newline. So no line has bytes of two sources, and a lone
 * source's bytes pass unchanged. */
#ifndef SL_LAUNCH_LINES_H
#define SL_LAUNCH_LINES_H
#include "base/buffer.h"

#include <stdbool.h>
#include <stdint.h>

enum {
    SL_LINES_PROMPT_MS = 50,          /* Until an unfinished line is shown. */
    SL_LINES_PATIENCE_MS = 2000,      /* Until the open line is cut for those that wait. */
    SL_LINES_HELD_BYTES = 16 * SL_MIB /* All that may wait, unfinished lines included. */
};

struct sl_line_source {
    char tag[16];
    struct sl_buffer unfinished;
    int64_t due_ns; /* When to show that. */
    bool ended;
};

struct sl_lines {
    struct sl_buffer ready; /* For the caller to write out and consume. */

    struct sl_line_source *sources;
    int source_count;
    size_t unfinished_bytes;
    struct sl_line_source *open;
    int64_t opened_ns;
    struct sl_buffer waiting; /* Whole lines, behind the open one. */
    int64_t waiting_since_ns;
};

/* Makes sources 0 and up, with empty tags. A source's tag goes before each of its lines. */
void sl_lines_init(struct sl_lines *lines, int source_count);
void sl_lines_release(struct sl_lines *lines);

/* Takes what one read gave. No bytes mean the source's end. */
void sl_lines_add(struct sl_lines *lines, int source_index, const char *bytes, size_t length,
                  int64_t now_ns);

/* Readies what is due. Returns when to call again if nothing is added, or INT64_MAX. */
int64_t sl_lines_advance(struct sl_lines *lines, int64_t now_ns);

/* Ends every source and readies all that is held. */
void sl_lines_finish(struct sl_lines *lines);

#endif
