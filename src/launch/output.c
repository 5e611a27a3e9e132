#include "launch/output.h"

#include "base/clock.h"

#include <ctype.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

enum { LONGEST_WRITE_US = 20 * 1000 };

static void interrupt_write(int signal)
{
    (void)signal;
}

static bool streams_share_a_file(void)
{
    struct stat out, error;
    return fstat(STDOUT_FILENO, &out) == 0 && fstat(STDERR_FILENO, &error) == 0 &&
           out.st_dev == error.st_dev && out.st_ino == error.st_ino;
}

static int sink_of(const struct sl_output *output, enum sl_stream stream)
{
    return (int)stream % output->sink_count;
}

/* Each sink has a source for each stream of each rank, and a last one for mpiexec itself. */
static int source_of(int rank, enum sl_stream stream)
{
    return rank * SL_STREAM_COUNT + (int)stream;
}

void sl_output_open(struct sl_output *output, int rank_count, bool tagged)
{
    output->rank_count = rank_count;
    output->sink_count = streams_share_a_file() ? 1 : SL_STREAM_COUNT;
    int own_source = source_of(rank_count, SL_STDOUT);
    for (struct sl_output_sink *sink = output->sinks; sink < output->sinks + output->sink_count;
         sink++) {
        sl_lines_init(&sink->lines, own_source + 1);
        for (int i = 0; tagged && i < own_source; i++)
            snprintf(sink->lines.sources[i].tag, sizeof sink->lines.sources[i].tag, "[%d] ",
                     i / SL_STREAM_COUNT);
    }
    signal(SIGPIPE, SIG_IGN);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = interrupt_write}, NULL);
    sigset_t alarm;
    sigemptyset(&alarm);
    sigaddset(&alarm, SIGALRM);
    sigprocmask(SIG_UNBLOCK, &alarm, NULL);
}

static int64_t read_clock(struct sl_output_sink *sink)
{
    int64_t now_ns = sl_now_ns();
    if (!sink->backed_up)
        sink->clock_ns += now_ns - sink->clock_set_ns;
    sink->clock_set_ns = now_ns;
    sink->backed_up = sink->lines.ready.length > SL_OUTPUT_BACKLOG_BYTES;
    return sink->clock_ns;
}

void sl_output_add(struct sl_output *output, const struct sl_link_message *message)
{
    enum sl_stream stream = (enum sl_stream)message->value;
    struct sl_output_sink *sink = &output->sinks[sink_of(output, stream)];
    sl_lines_add(&sink->lines, source_of(message->rank, stream), message->bytes, message->length,
                 read_clock(sink));
}

char *sl_output_own_line(const char *text)
{
    char *line = sl_format("mpiexec: %s\n", text);
    for (char *letter = line; letter[1]; letter++)
        if (iscntrl((unsigned char)*letter))
            *letter = '?';
    return line;
}

void sl_output_say(struct sl_output *output, const char *text)
{
    struct sl_output_sink *sink = &output->sinks[sink_of(output, SL_STDERR)];
    char *line = sl_output_own_line(text);
    sl_lines_add(&sink->lines, source_of(output->rank_count, SL_STDOUT), line, strlen(line),
                 read_clock(sink));
    free(line);
}

void sl_output_finish(struct sl_output *output, const char *last_word)
{
    for (int i = 0; i < output->sink_count; i++)
        sl_lines_finish(&output->sinks[i].lines);
    if (!*last_word)
        return;
    sl_output_say(output, last_word);
    sl_lines_finish(&output->sinks[sink_of(output, SL_STDERR)].lines);
}

int64_t sl_output_watch(struct sl_output *output, struct pollfd watched[SL_STREAM_COUNT])
{
    int64_t deadline_ns = INT64_MAX;
    for (int i = 0; i < SL_STREAM_COUNT; i++) {
        watched[i] = (struct pollfd){.fd = -1, .events = POLLOUT};
        if (i >= output->sink_count)
            continue;
        struct sl_output_sink *sink = &output->sinks[i];
        int64_t due_ns = sl_lines_advance(&sink->lines, read_clock(sink));
        if (due_ns != INT64_MAX && !sink->backed_up)
            deadline_ns = SL_MIN(deadline_ns, sink->clock_set_ns + (due_ns - sink->clock_ns));
        if (sink->lines.ready.length > 0)
            watched[i].fd = STDOUT_FILENO + i;
    }
    return deadline_ns;
}

/* O_NONBLOCK would be shared with whoever else has the file, so a timer cuts the write short. */
static int write_briefly(int fd, struct sl_buffer *bytes)
{
    const struct timeval period = {.tv_usec = LONGEST_WRITE_US};
    setitimer(ITIMER_REAL, &(struct itimerval){period, period}, NULL);
    ssize_t written = write(fd, bytes->bytes, bytes->length);
    int error = written >= 0 || errno == EINTR || errno == EAGAIN ? 0 : errno;
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    sl_buffer_consume(bytes, error ? bytes->length : (size_t)SL_MAX(written, 0));
    return error;
}

int sl_output_serve(struct sl_output *output, const struct pollfd watched[SL_STREAM_COUNT])
{
    int error = 0;
    for (int i = 0; i < output->sink_count && error == 0; i++)
        if (watched[i].revents)
            error = write_briefly(watched[i].fd, &output->sinks[i].lines.ready);
    return error;
}

int sl_output_streams_over(const struct sl_output *output, size_t bytes)
{
    int streams = 0;
    for (int stream = 0; stream < SL_STREAM_COUNT; stream++)
        if (output->sinks[sink_of(output, stream)].lines.ready.length > bytes)
            streams |= 1 << stream;
    return streams;
}
