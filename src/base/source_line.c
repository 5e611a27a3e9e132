#include "base/source_line.h"

#include "base/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Each costs a process, which may read gigabytes. A job's ranks are seldom in more places. */
enum { MOST_LOOK_UPS = 32, TOTAL_PATIENCE_MS = 4000 };

static struct place {
    char address[SL_SOURCE_LINE_BYTES], line[SL_SOURCE_LINE_BYTES], function[SL_SOURCE_LINE_BYTES];
} known[MOST_LOOK_UPS];
static int known_count;
static int64_t patience_ms = TOTAL_PATIENCE_MS;

/* Returns the process, or -1. */
static pid_t start_addr2line(const char *path, uint64_t offset, int output)
{
    char address[sizeof "0x1234567812345678"];
    snprintf(address, sizeof address, "%#" PRIx64, offset);
    char *words[] = {"addr2line", "-sfC", "-e", (char *)path, address, NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    pid_t pid;
    int error = posix_spawnp(&pid, words[0], &actions, NULL, words, environ);
    posix_spawn_file_actions_destroy(&actions);
    return error == 0 ? pid : -1;
}

static bool answers_in_time(int fd)
{
    int64_t began_ns = sl_now_ns();
    int ready = poll(&(struct pollfd){fd, POLLIN, 0}, 1, (int)patience_ms);
    patience_ms -= (sl_now_ns() - began_ns) / SL_NS_PER_MS;
    return ready > 0;
}

/* The answer is a line with the function, and one with FILE:LINE and perhaps a remark in brackets.
 * What is not known is '?', or line 0. */
static void look_up(const char *path, uint64_t offset, struct place *place)
{
    int ends[2];
    if (patience_ms <= 0 || pipe2(ends, O_CLOEXEC) != 0)
        return;
    pid_t pid = start_addr2line(path, offset, ends[1]);
    close(ends[1]);
    char answer[PIPE_BUF] = "";
    ssize_t length = answers_in_time(ends[0]) ? read(ends[0], answer, sizeof answer - 1) : -1;
    close(ends[0]);
    if (pid > 0 && length < 0)
        kill(pid, SIGKILL);
    if (pid > 0)
        TEMP_FAILURE_RETRY(waitpid(pid, NULL, 0));
    char *line = length > 0 ? strchr(answer, '\n') : NULL, *end;
    if (!line)
        return;
    if (*answer != '?')
        snprintf(place->function, sizeof place->function, "%.*s", (int)(line - answer), answer);
    char *colon = strrchr(++line, ':');
    if (colon && strtol(colon + 1, &end, 10) > 0)
        snprintf(place->line, sizeof place->line, "%.*s", (int)(end - line), line);
}

const char *sl_source_line(const char *path, uint64_t offset, char text[SL_SOURCE_LINE_BYTES])
{
    /* What follows a call may belong to the next line. */
    offset--;
    snprintf(text, SL_SOURCE_LINE_BYTES, "%.100s+%#" PRIx64, basename(path), offset);
    int i = 0;
    while (i < known_count && strcmp(known[i].address, text) != 0)
        i++;
    if (i == MOST_LOOK_UPS)
        return "";
    if (i == known_count) {
        known_count++;
        memcpy(known[i].address, text, SL_SOURCE_LINE_BYTES);
        memcpy(known[i].line, text, SL_SOURCE_LINE_BYTES);
        look_up(path, offset, &known[i]);
    }
    memcpy(text, known[i].line, SL_SOURCE_LINE_BYTES);
    return known[i].function;
}
