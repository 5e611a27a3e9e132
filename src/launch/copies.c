#include "launch/copies.h"

#include "base/cgroup.h"
#include "base/clock.h"
#include "launch/process.h"

#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { BLOCK_BYTES = 4 * SL_KIB, LINE_BYTES = SL_CACHE_LINE };

_Static_assert(offsetof(struct sl_logbook, by_peer) % LINE_BYTES == 0, "copies are of whole lines");

static const char MEMBERSHIP[] = "/proc/self/cgroup", GROUPS[] = "/sys/fs/cgroup";
static int64_t earlier_memory_kills;

void sl_exits_expect(void)
{
    earlier_memory_kills = sl_cgroup_memory_kills(MEMBERSHIP, GROUPS);
}

struct sl_exit sl_exit_now(int wait_status)
{
    struct sl_exit exit = {.at_ns = sl_now_ns(), .wait_status = wait_status};
    if (WIFSIGNALED(wait_status) && WTERMSIG(wait_status) == SIGKILL &&
        sl_cgroup_memory_kills(MEMBERSHIP, GROUPS) > earlier_memory_kills)
        exit.memory_limit = sl_cgroup_memory_limit(MEMBERSHIP, GROUPS);
    return exit;
}

static void add_stretch(struct sl_buffer *copy, size_t offset, const void *bytes, size_t length)
{
    sl_buffer_append(copy, (uint32_t[]){(uint32_t)offset, (uint32_t)length}, 2 * sizeof(uint32_t));
    sl_buffer_append(copy, bytes, length);
}

static void add_block(struct sl_buffer *copy, size_t offset, const char *block, size_t length)
{
    static const char ZEROS[LINE_BYTES];
    for (size_t start = 0, end = 0; start < length; start = end += LINE_BYTES) {
        while (end < length && memcmp(block + end, ZEROS, LINE_BYTES) != 0)
            end += LINE_BYTES;
        if (end > start)
            add_stretch(copy, offset + start, block + start, end - start);
    }
}

/* Pages that the rank has never written are holes in the file. */
static void add_written_pages(struct sl_buffer *copy, struct sl_slot slot, size_t bytes)
{
    off_t start = sl_slot_start(slot), end = start + (off_t)bytes;
    for (off_t at = start; (at = lseek(slot.shelf, at, SEEK_DATA)) >= 0 && at < end;
         at += BLOCK_BYTES) {
        char block[BLOCK_BYTES];
        size_t length = (size_t)SL_MIN(end - at, BLOCK_BYTES);
        if (pread(slot.shelf, block, length, at) == (ssize_t)length)
            add_block(copy, (size_t)(at - start), block, length);
    }
}

static struct sl_reading read_now(struct sl_slot slot, struct sl_exit exit)
{
    struct sl_reading reading = {
        .at_ns = sl_now_ns(),
        .at_unix_ns = sl_read_clock_ns(CLOCK_REALTIME),
        .ended_ns = exit.at_ns,
        .wait_status = exit.wait_status,
        .memory_limit = exit.memory_limit,
    };
    pid_t holder = sl_slot_holder(slot);
    struct sl_process process;
    if (holder)
        reading.state = sl_process_read(holder, &process) ? process.state : '?';
    return reading;
}

const struct sl_logbook *sl_slot_glance(struct sl_slot slot)
{
    static struct sl_logbook start;
    ssize_t bytes = offsetof(struct sl_logbook, host);
    if (pread(slot.shelf, &start, (size_t)bytes, sl_slot_start(slot)) != bytes)
        return NULL;
    return start.layout == SL_LOGBOOK_LAYOUT && start.job_id ? &start : NULL;
}

struct sl_buffer sl_copy_make(struct sl_slot slot, bool with_peers, struct sl_exit exit)
{
    struct sl_buffer copy = {0};
    /* First, so that the logbook of a rank which is seen to have ended has its last words. */
    struct sl_reading reading = read_now(slot, exit);
    add_written_pages(
        &copy, slot, with_peers ? sizeof(struct sl_logbook) : offsetof(struct sl_logbook, by_peer));
    add_stretch(&copy, offsetof(struct sl_logbook, reading), &reading, sizeof reading);
    return copy;
}

void sl_copy_send(struct sl_launch_link *link, struct sl_link_message question, struct sl_slot slot,
                  struct sl_exit exit)
{
    struct sl_buffer copy = sl_copy_make(slot, question.kind == SL_ASK_ALL, exit);
    struct sl_link_message piece = {SL_LOGBOOK, question.rank, question.value, NULL, 0};
    do {
        piece.bytes = copy.bytes;
        piece.length = SL_MIN(copy.length, SL_AGENT_MESSAGE_BYTES);
        sl_link_send(link, piece);
        sl_buffer_consume(&copy, piece.length);
    } while (piece.length > 0);
    sl_buffer_clear(&copy);
}

struct sl_launch_link sl_copies_open_file(void)
{
    return (struct sl_launch_link){.fd = memfd_create("sluice-copies", MFD_CLOEXEC),
                                   .write_fd = -1};
}

int sl_copies_to_file(struct sl_launch_link *link)
{
    /* A file has a limit on its size, like any other, and passing that is a signal. */
    sighandler_t before = signal(SIGXFSZ, SIG_IGN);
    ssize_t written = pwrite(link->fd, link->unsent.bytes, link->unsent.length, 0);
    signal(SIGXFSZ, before);
    return written == (ssize_t)link->unsent.length ? link->fd : -1;
}
