#include "launch/lines.h"

#include "base/clock.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

enum { STDIO_BLOCK_BYTES = 4096 };
static const int64_t PROMPT_NS = (int64_t)SL_LINES_PROMPT_MS * SL_NS_PER_MS;
static const int64_t PATIENCE_NS = (int64_t)SL_LINES_PATIENCE_MS * SL_NS_PER_MS;

void sl_lines_init(struct sl_lines *lines, int source_count)
{
    *lines = (struct sl_lines){
        .sources = sl_alloc_zeroed((size_t)source_count, sizeof *lines->sources),
        .source_count = source_count,
    };
}

void sl_lines_release(struct sl_lines *lines)
{
    for (int i = 0; i < lines->source_count; i++)
        sl_buffer_clear(&lines->sources[i].unfinished);
    sl_buffer_clear(&lines->ready);
    sl_buffer_clear(&lines->waiting);
    free(lines->sources);
}

/* Starts a line of the source in `to`, with whatever was held of it. */
static void begin_line(struct sl_lines *lines, struct sl_line_source *source, struct sl_buffer *to)
{
    sl_buffer_append(to, source->tag, strlen(source->tag));
    sl_buffer_append(to, source->unfinished.bytes, source->unfinished.length);
    lines->unfinished_bytes -= source->unfinished.length;
    sl_buffer_clear(&source->unfinished);
}

static void close_open_line(struct sl_lines *lines)
{
    lines->open = NULL;
    sl_buffer_append(&lines->ready, lines->waiting.bytes, lines->waiting.length);
    sl_buffer_clear(&lines->waiting);
}

/* Returns the number of bytes that belong to the open line. */
static size_t continue_open_line(struct sl_lines *lines, const char *bytes, size_t length)
{
    const char *newline = memchr(bytes, '\n', length);
    size_t taken = newline ? (size_t)(newline + 1 - bytes) : length;
    sl_buffer_append(&lines->ready, bytes, taken);
    if (newline)
        close_open_line(lines);
    return taken;
}

/* The end of the next line that needs a tag. Lines without tags go on together. */
static const char *find_newline(const struct sl_line_source *source, const char *bytes,
                                const char *end)
{
    size_t length = (size_t)(end - bytes);
    return *source->tag ? memchr(bytes, '\n', length) : memrchr(bytes, '\n', length);
}

void sl_lines_add(struct sl_lines *lines, int source_index, const char *bytes, size_t length,
                  int64_t now_ns)
{
    struct sl_line_source *source = &lines->sources[source_index];
    source->ended = length == 0;
    if (source->ended) {
        source->due_ns = now_ns;
        return;
    }
    const char *end = bytes + length;
    if (lines->open == source)
        bytes += continue_open_line(lines, bytes, length);
    if (lines->waiting.length == 0)
        lines->waiting_since_ns = now_ns;
    struct sl_buffer *to = lines->open ? &lines->waiting : &lines->ready;
    for (const char *newline; (newline = find_newline(source, bytes, end));) {
        begin_line(lines, source, to);
        sl_buffer_append(to, bytes, (size_t)(newline + 1 - bytes));
        bytes = newline + 1;
    }
    /* Where stdio cut a line because its buffer was full, the rest may be hours away. */
    if (length % STDIO_BLOCK_BYTES == 0)
        source->due_ns = INT64_MAX;
    else if (source->unfinished.length == 0 || source->due_ns == INT64_MAX)
        source->due_ns = now_ns + PROMPT_NS;
    sl_buffer_append(&source->unfinished, bytes, (size_t)(end - bytes));
    lines->unfinished_bytes += (size_t)(end - bytes);
}

/* The source whose unfinished line is the longest, or else is due first; NULL if none has one. */
static struct sl_line_source *next_to_show(const struct sl_lines *lines, bool by_length)
{
    struct sl_line_source *best = NULL;
    for (int i = 0; lines->unfinished_bytes > 0 && i < lines->source_count; i++) {
        struct sl_line_source *source = &lines->sources[i];
        if (source->unfinished.length > 0 &&
            (!best || (by_length ? source->unfinished.length > best->unfinished.length
                                 : source->due_ns < best->due_ns)))
            best = source;
    }
    return best;
}

/* When the open line has to make way for whole lines, or for the unfinished line of `next`. */
static int64_t cut_due_ns(const struct sl_lines *lines, const struct sl_line_source *next)
{
    int64_t wanted_ns = next ? next->due_ns : INT64_MAX;
    if (lines->waiting.length > 0)
        wanted_ns = SL_MIN(wanted_ns, lines->waiting_since_ns);
    if (wanted_ns == INT64_MAX || lines->open->ended)
        return wanted_ns;
    return SL_MAX(wanted_ns, lines->opened_ns) + PATIENCE_NS;
}

int64_t sl_lines_advance(struct sl_lines *lines, int64_t now_ns)
{
    for (;;) {
        bool full = lines->unfinished_bytes + lines->waiting.length > SL_LINES_HELD_BYTES;
        struct sl_line_source *next = next_to_show(lines, full);
        if (!lines->open && !next)
            return INT64_MAX;
        int64_t due_ns = lines->open ? cut_due_ns(lines, next) : next->due_ns;
        if (!full && due_ns > now_ns)
            return due_ns;
        if (lines->open) {
            sl_buffer_append(&lines->ready, "\n", 1);
            close_open_line(lines);
        } else {
            begin_line(lines, next, &lines->ready);
            lines->open = next;
            lines->opened_ns = now_ns;
        }
    }
}

void sl_lines_finish(struct sl_lines *lines)
{
    for (int i = 0; i < lines->source_count; i++)
        sl_lines_add(lines, i, NULL, 0, 0);
    sl_lines_advance(lines, INT64_MAX - 1);
}
