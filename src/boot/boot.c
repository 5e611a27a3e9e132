/* The PMI-1 client. Each request is one write and waits for its reply, as Slurm demands. */
#include "boot/boot.h"

#include "base/memory.h"
#include "base/text.h"
#include "boot/pmi.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

/* PMI_FD, once a rank has claimed it. A program that the rank starts is a job of its own. */
#define CLAIMED "claimed"

struct sl_job sl_job;

static int launcher = -1;
static char store_name[SL_PMI_NAME_BYTES];

/* What a job with no launcher has put, newest first. */
static struct entry {
    struct entry *next;
    char key[SL_PMI_KEY_BYTES], value[SL_BOOT_VALUE_BYTES];
} * entries;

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
    char request[SL_PMI_LINE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(request, sizeof request, format, arguments);
    va_end(arguments);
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
    if (ask_value(&reply, "PMI_process_mapping") == SL_OK)
        sl_job.host_count =
            SL_MAX(sl_pmi_count_hosts(sl_pmi_text(&reply, "value"), sl_job.size), 1);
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
    sl_job.host_count = host_count;
    sl_job.application = sl_pmi_number(&reply, "appnum", 0);
    sl_job.universe_size = sl_pmi_number(&reply, "universe_size", 0);
    take_store_name(&reply);
    return SL_OK;
}

/* A variable's value, or -1 if it is unset or no natural number. */
static int number_from_environment(const char *name)
{
    const char *text = getenv(name);
    int64_t number = -1;
    if (text)
        sl_parse_integer(text, 0, INT_MAX, &number);
    return (int)number;
}

/* What is closed on exec cannot have been inherited: its number was used again. */
static bool is_inherited_socket(int fd)
{
    struct stat file;
    return fstat(fd, &file) == 0 && S_ISSOCK(file.st_mode) && fcntl(fd, F_GETFD) == 0;
}

static sl_status join_job(void)
{
    int fd = number_from_environment("PMI_FD");
    int rank = number_from_environment("PMI_RANK"), size = number_from_environment("PMI_SIZE");
    if (fd < 0 || rank < 0 || rank >= size)
        return sl_fail(SL_ERR_OTHER, "PMI_FD, PMI_RANK and PMI_SIZE do not describe a rank; unset "
                                     "them to run without a launcher");
    if (!is_inherited_socket(fd))
        return sl_fail(SL_ERR_OTHER,
                       "the launcher's socket (PMI_FD=%d) did not reach this program; a wrapper "
                       "must leave it open, as with close_fds=False in Python",
                       fd);
    if (fcntl(fd, F_SETFD, FD_CLOEXEC) != 0 || setenv("PMI_FD", CLAIMED, 1) != 0)
        return sl_fail_errno("cannot claim the launcher's socket");
    launcher = fd;
    sl_job.rank = rank;
    sl_job.size = size;
    return greet_launcher();
}

static sl_status refuse_launcher(const char *variable)
{
    return sl_fail(SL_ERR_OTHER,
                   "started by a launcher that offers no PMI-1 socket (%s=%.32s); use Sluice's "
                   "mpiexec, mpiexec.hydra or srun --mpi=pmi2",
                   variable, getenv(variable));
}

/* Under a launcher that we cannot talk to, every rank would take itself for the whole job. */
static sl_status check_alone(void)
{
    static const char *const SIZES[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"};
    static const char *const SIGNS[] = {"PMIX_RANK", "PMI_PORT"};
    for (size_t i = 0; i < SL_COUNT_OF(SIZES); i++) {
        int size = number_from_environment(SIZES[i]);
        if (size >= 1)
            return size == 1 ? SL_OK : refuse_launcher(SIZES[i]);
    }
    for (size_t i = 0; i < SL_COUNT_OF(SIGNS); i++)
        if (getenv(SIGNS[i]))
            return refuse_launcher(SIGNS[i]);
    return SL_OK;
}

sl_status sl_boot_start(void)
{
    sl_job = (struct sl_job){.size = 1, .host_count = 1};
    const char *fd_text = getenv("PMI_FD");
    if (!fd_text)
        return check_alone();
    return strcmp(fd_text, CLAIMED) == 0 ? SL_OK : join_job();
}

static bool is_word(const char *text, size_t limit_bytes)
{
    return *text && strlen(text) < limit_bytes && !strpbrk(text, " =\n");
}

sl_status sl_boot_put(const char *key, const char *value)
{
    if (!is_word(key, SL_PMI_KEY_BYTES) || !is_word(value, SL_BOOT_VALUE_BYTES))
        return sl_fail(SL_ERR_INTERN, "cannot publish '%.64s' as '%.64s'", value, key);
    struct sl_pmi_line reply;
    if (launcher >= 0)
        return ask(&reply, "put_result", "cmd=put kvsname=%s key=%s value=%s\n", store_name, key,
                   value);
    struct entry *entry = sl_alloc(sizeof *entry);
    snprintf(entry->key, sizeof entry->key, "%s", key);
    snprintf(entry->value, sizeof entry->value, "%s", value);
    entry->next = entries;
    entries = entry;
    return SL_OK;
}

sl_status sl_boot_barrier(void)
{
    struct sl_pmi_line reply;
    return launcher < 0 ? SL_OK : ask(&reply, "barrier_out", "cmd=barrier_in\n");
}

static const char *find_entry(const char *key)
{
    for (const struct entry *entry = entries; entry; entry = entry->next)
        if (strcmp(entry->key, key) == 0)
            return entry->value;
    return "";
}

sl_status sl_boot_get(const char *key, char value[SL_BOOT_VALUE_BYTES])
{
    struct sl_pmi_line reply;
    sl_status status = launcher < 0 ? SL_OK : ask_value(&reply, key);
    if (status != SL_OK)
        return status;
    const char *found = launcher < 0 ? find_entry(key) : sl_pmi_text(&reply, "value");
    if (!is_word(found, SL_BOOT_VALUE_BYTES))
        return sl_fail(SL_ERR_OTHER, "no rank has published '%.64s'", key);
    memcpy(value, found, strlen(found) + 1);
    return SL_OK;
}

sl_status sl_boot_finish(void)
{
    while (entries) {
        struct entry *entry = entries;
        entries = entry->next;
        free(entry);
    }
    if (launcher < 0)
        return SL_OK;
    struct sl_pmi_line reply;
    sl_status status = ask(&reply, "finalize_ack", "cmd=finalize\n");
    close(launcher);
    launcher = -1;
    return status;
}

void sl_boot_abort(int exit_code)
{
    fflush(NULL);
    if (launcher >= 0) {
        char request[sizeof "cmd=abort exitcode=-2147483648\n"];
        int length = snprintf(request, sizeof request, "cmd=abort exitcode=%d\n", exit_code);
        send_line(request, (size_t)length);
    }
    _exit(sl_pmi_exit_status(exit_code));
}
