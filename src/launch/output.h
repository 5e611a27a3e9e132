/* The ranks' output on its way to our own standard output and error. No call blocks for long. */
#ifndef SL_LAUNCH_OUTPUT_H
#define SL_LAUNCH_OUTPUT_H
#include "launch/lines.h"
#include "launch/link.h"

#include <poll.h>

/* With more than this unwritten, a stream is backed up and the ranks must be held back. */
enum { SL_OUTPUT_BACKLOG_BYTES = SL_MIB };

struct sl_output {
    /* Where both streams lead to one file, the first takes both, so that lines stay whole. */
    struct sl_output_sink {
        struct sl_lines lines;
        int64_t clock_ns; /* Stands still while backed up: a slow reader must not get lines cut. */
        int64_t clock_set_ns;
        bool backed_up;
    } sinks[SL_STREAM_COUNT];
    int sink_count;
    int rank_count;
};

/* Takes SIGALRM and the interval timer for itself, and ignores SIGPIPE. */
void sl_output_open(struct sl_output *output, int rank_count, bool tagged);

/* Takes an SL_OUTPUT message. */
void sl_output_add(struct sl_output *output, const struct sl_link_message *message);

/* Adds a line of our own to standard error. */
void sl_output_say(struct sl_output *output, const char *text);

/* Readies all that the ranks wrote, and after it a line of our own unless `last_word` is empty. */
void sl_output_finish(struct sl_output *output, const char *last_word);

/* Says what to poll for, and returns when to call again at the latest. */
int64_t sl_output_watch(struct sl_output *output, struct pollfd watched[SL_STREAM_COUNT]);

/* Writes what the poll allows. Returns 0, or the errno of a failed write, whose bytes are lost. */
int sl_output_serve(struct sl_output *output, const struct pollfd watched[SL_STREAM_COUNT]);

/* A bit for each stream that has more than this many bytes ready and unwritten. */
int sl_output_streams_over(const struct sl_output *output, size_t bytes);

/* Makes a line in mpiexec's name, which stays one whatever users' text it quotes. Free it. */
char *sl_output_own_line(const char *text);

#endif
