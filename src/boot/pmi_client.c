/* The PMI-1 client. Each request is one write and waits for its reply, as Slurm demands. */
#include "base/memory.h"
#include "boot/hosts.h"
#include "boot/launcher.h"
#include "boot/pmi.h"
#include "boot/roll.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

/* Slurm takes a request with one read of this size. */
enum { REQUEST_BYTES = 1024 };

static int launcher = -1;
static char store_name[SL_PMI_NAME_BYTES];

static sl_status send_line(const char *text, size_t length)
{
    while (length > 0) {
        ssize_t sent = send(launcher, text, length, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return sl_fail_errno("cannot write to the launcher");
        text += SL_MAX(sent, 0);
        length -= (size_t)SL_MAX(sent, 0);
    }
    return SL_OK;
}

static sl_status receive_line(struct sl_pmi_line *line)
{
    char text[SL_PMI_LINE_BYTES];
    size_t length = 0;
    do {
        ssize_t got = recv(launcher, text + length, sizeof text - length, 0);
        if (got == 0)
            return sl_fail(SL_ERR_OTHER, "the launcher has gone");
        if (got < 0 && errno != EINTR)
            return sl_fail_errno("cannot read from the launcher");
        length += (size_t)SL_MAX(got, 0);
    } while (length < sizeof text && !memchr(text, '\n', length));
    if (text[length - 1] != '\n' || !sl_pmi_parse(text, length - 1, line))
        return sl_fail(SL_ERR_OTHER, "the launcher's reply is not PMI-1");
    return SL_OK;
}

/* Sends a request. Succeeds if the reply is the command `expected` and reports no error. */
SL_PRINTF(3)
static sl_status ask(struct sl_pmi_line *reply, const char *expected, const char *format, ...)
{
    char request[REQUEST_BYTES];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(request, sizeof request, format, arguments);
    va_end(arguments);
    if (length >= REQUEST_BYTES)
        return sl_fail(SL_ERR_INTERN, "a request is too long for PMI-1: '%.128s'", request);
    sl_status status = send_line(request, (size_t)length);
    if (status == SL_OK)
        status = receive_line(reply);
    if (status != SL_OK)
        return status;
    if (strcmp(sl_pmi_text(reply, "cmd"), expected) != 0 || sl_pmi_number(reply, "rc", 0) != 0)
        return sl_fail(SL_ERR_OTHER, "the launcher refused '%.*s'", length - 1, request);
    return SL_OK;
}

static sl_status ask_value(struct sl_pmi_line *reply, const char *key)
{
    return ask(reply, "get_result", "cmd=get kvsname=%s key=%.*s\n", store_name,
               SL_PMI_KEY_BYTES - 1, key);
}

static void take_store_name(const struct sl_pmi_line *reply)
{
    snprintf(store_name, sizeof store_name, "%s", sl_pmi_text(reply, "kvsname"));
}

static void ask_about_hosts(void)
{
    struct sl_pmi_line reply;
    if (ask_value(&reply, "PMI_process_mapping") == SL_OK)
        sl_hosts_from_mapping(sl_pmi_text(&reply, "value"));
}

/* Our own mpiexec also has the mapping in pieces, as it may be too long for one value. */
static void ask_for_mapping_pieces(void)
{
    char *mapping = NULL;
    size_t length = 0;
    for (int index = 0; index < sl_job.size; index++) {
        struct sl_pmi_line reply;
        char key[SL_PMI_KEY_BYTES];
        snprintf(key, sizeof key, "sluice_mapping_%d", index);
        if (ask_value(&reply, key) != SL_OK)
            break;
        const char *piece = sl_pmi_text(&reply, "value");
        mapping = sl_resize(mapping, length + strlen(piece) + 1, 1);
        length = (size_t)(stpcpy(mapping + length, piece) - mapping);
    }
    sl_hosts_from_mapping(mapping ? mapping : "");
    free(mapping);
}

/* Launchers differ in what they can say. Only the store's name is indispensable. */
static sl_status ask_about_job(void)
{
    struct sl_pmi_line reply;
    if (ask(&reply, "appnum", "cmd=get_appnum\n") == SL_OK)
        sl_job.application = SL_MAX(sl_pmi_number(&reply, "appnum", 0), 0);
    if (ask(&reply, "universe_size", "cmd=get_universe_size\n") == SL_OK)
        sl_job.universe_size = SL_MAX(sl_pmi_number(&reply, "size", 0), 0);
    sl_status status = ask(&reply, "my_kvsname", "cmd=get_my_kvsname\n");
    if (status != SL_OK)
        return status;
    take_store_name(&reply);
    ask_about_hosts();
    return SL_OK;
}

static sl_status greet_launcher(void)
{
    struct sl_pmi_line reply;
    sl_status status = ask(&reply, "response_to_init", "cmd=init pmi_version=1 pmi_subversion=1\n");
    if (status != SL_OK)
        return status;
    /* Our own mpiexec volunteers everything, which saves four round trips. */
    int host_count = sl_pmi_number(&reply, "sluice_hosts", 0);
    if (host_count < 1)
        return ask_about_job();
    sl_job.application = sl_pmi_number(&reply, "appnum", 0);
    sl_job.universe_size = sl_pmi_number(&reply, "universe_size", 0);
    sl_job.is_spawned = sl_pmi_number(&reply, "sluice_spawned", 0);
    sl_job.has_live_store = true;
    take_store_name(&reply);
    if (host_count == 1)
        sl_hosts_all_one();
    else
        ask_about_hosts();
    if (sl_job.host_count == 0)
        ask_for_mapping_pieces();
    return sl_pmi_number(&reply, "sluice_survives", 0) ? sl_roll_open() : SL_OK;
}

/* What is closed on exec cannot have been inherited: its number was used again. */
static bool is_inherited_socket(int fd)
{
    struct stat file;
    return fstat(fd, &file) == 0 && S_ISSOCK(file.st_mode) && fcntl(fd, F_GETFD) == 0;
}

static sl_status start(void)
{
    if (launcher >= 0)
        return greet_launcher();
    int fd = sl_boot_variable("PMI_FD");
    int rank = sl_boot_variable("PMI_RANK"), size = sl_boot_variable("PMI_SIZE");
    if (fd < 0 || rank < 0 || rank >= size)
        return sl_fail(SL_ERR_OTHER, "PMI_FD, PMI_RANK and PMI_SIZE do not describe a rank; unset "
                                     "them to run without a launcher");
    if (!is_inherited_socket(fd))
        return sl_fail(SL_ERR_OTHER,
                       "the launcher's socket (PMI_FD=%d) did not reach this program; a wrapper "
                       "must leave it open, as with close_fds=False in Python",
                       fd);
    if (fcntl(fd, F_SETFD, FD_CLOEXEC) != 0)
        return sl_fail_errno("cannot claim the launcher's socket");
    launcher = fd;
    sl_job.rank = rank;
    sl_job.size = size;
    return greet_launcher();
}

static sl_status put(const char *key, const char *value)
{
    struct sl_pmi_line reply;
    return ask(&reply, "put_result", "cmd=put kvsname=%s key=%s value=%s\n", store_name, key,
               value);
}

static sl_status barrier(void)
{
    struct sl_pmi_line reply;
    sl_status status = ask(&reply, "barrier_out", "cmd=barrier_in\n");
    if (status == SL_OK)
        sl_job.absent_count = sl_pmi_number(&reply, "sluice_dead", 0);
    return status;
}

sl_status sl_boot_cast(bool yes)
{
    struct sl_pmi_line reply;
    return ask(&reply, "sluice_cast_result", "cmd=sluice_cast yes=%d\n", yes);
}

static sl_status get(int owner SL_UNUSED, const char *key, char value[SL_BOOT_VALUE_BYTES])
{
    struct sl_pmi_line reply = {0};
    sl_status status = ask_value(&reply, key);
    /* A result with an error is how a launcher says that it has no such key. */
    if (status != SL_OK && strcmp(sl_pmi_text(&reply, "cmd"), "get_result") != 0)
        return status;
    const char *found = sl_pmi_text(&reply, "value");
    if (status != SL_OK || !*found || strlen(found) >= SL_BOOT_VALUE_BYTES)
        return sl_boot_unpublished(key);
    memcpy(value, found, strlen(found) + 1);
    return SL_OK;
}

/* The socket stays open, in case the process starts again. */
static sl_status finish(void)
{
    struct sl_pmi_line reply;
    return ask(&reply, "finalize_ack", "cmd=finalize\n");
}

static void abort_job(int exit_code)
{
    char request[sizeof "cmd=abort exitcode=-2147483648\n"];
    int length = snprintf(request, sizeof request, "cmd=abort exitcode=%d\n", exit_code);
    send_line(request, (size_t)length);
}

const struct sl_launcher sl_pmi_launcher = {start, put, barrier, get, finish, abort_job, NULL};
