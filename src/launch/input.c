#include "launch/input.h"

#include "base/clock.h"
#include "launch/process.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <unistd.h>

/* Nothing tells a running job that it has been brought to the foreground. */
enum { BACKGROUND_RETRY_MS = 100 };

int sl_input_open(struct sl_input *input)
{
    *input = (struct sl_input){.pipe = -1};
    if (tcgetpgrp(STDIN_FILENO) < 0)
        return STDIN_FILENO;
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return -1;
    input->pipe = ends[1];
    fcntl(input->pipe, F_SETFL, O_NONBLOCK);
    /* A read from the background then fails, and does not stop us. */
    signal(SIGTTIN, SIG_IGN);
    return ends[0];
}

int64_t sl_input_watch(const struct sl_input *input, struct pollfd *watched)
{
    *watched = (struct pollfd){.fd = -1};
    if (input->pipe < 0)
        return SL_NEVER;
    if (sl_now_ns() < input->retry_ns)
        return input->retry_ns;
    if (input->unsent.length > 0)
        *watched = (struct pollfd){.fd = input->pipe, .events = POLLOUT};
    else
        *watched = (struct pollfd){.fd = STDIN_FILENO, .events = POLLIN};
    return SL_NEVER;
}

/* Another reader, such as a pager, may have taken what the poll saw. */
static ssize_t read_without_waiting(char *bytes, size_t length)
{
    int terminal = open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (terminal < 0)
        return 0;
    ssize_t got = read(terminal, bytes, length);
    close(terminal);
    return got;
}

static void read_terminal(struct sl_input *input)
{
    ssize_t got = read_without_waiting(sl_buffer_reserve(&input->unsent, PIPE_BUF), PIPE_BUF);
    if (got > 0)
        input->unsent.length += (size_t)got;
    else if (got < 0)
        input->retry_ns = sl_now_ns() + BACKGROUND_RETRY_MS * SL_NS_PER_MS;
    else
        sl_close(&input->pipe);
}

static void write_pipe(struct sl_input *input)
{
    ssize_t written = write(input->pipe, input->unsent.bytes, input->unsent.length);
    if (written >= 0)
        sl_buffer_consume(&input->unsent, (size_t)written);
    else if (errno != EAGAIN)
        sl_close(&input->pipe);
}

void sl_input_serve(struct sl_input *input, const struct pollfd *watched)
{
    if (!watched->revents)
        return;
    if (watched->fd == STDIN_FILENO)
        read_terminal(input);
    else
        write_pipe(input);
}
