#include "base/shelf.h"

#include "base/files.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Not in the place of a standard stream that is closed, which the program may still write to. */
static int above_standard_streams(int fd)
{
    if (fd < 0 || fd > STDERR_FILENO)
        return fd;
    int moved = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(fd);
    return moved;
}

int sl_shelf_create(int slot_count)
{
    off_t bytes = sl_slot_start((struct sl_slot){.number = slot_count});
    if (!sl_file_may_grow_to((size_t)bytes))
        return -1;
    int shelf = above_standard_streams(memfd_create(SL_SHELF_NAME, MFD_CLOEXEC));
    if (shelf < 0 || ftruncate(shelf, bytes) == 0)
        return shelf;
    close(shelf);
    return -1;
}

struct sl_ticket sl_slot_ticket(struct sl_slot slot)
{
    struct sl_ticket ticket = {""};
    struct stat file;
    if (fstat(slot.shelf, &file) == 0)
        snprintf(ticket.text, sizeof ticket.text, "%d:%ju:/proc/%d/fd/%d", slot.number,
                 (uintmax_t)file.st_ino, getpid(), slot.shelf);
    return ticket;
}

static struct flock lock_of(struct sl_slot slot)
{
    return (struct flock){.l_type = F_WRLCK, .l_start = sl_slot_start(slot), .l_len = 1};
}

static bool lock_or_close(struct sl_slot slot)
{
    struct flock lock = lock_of(slot);
    if (slot.shelf < 0 || fcntl(slot.shelf, F_SETLK, &lock) == 0)
        return slot.shelf >= 0;
    close(slot.shelf);
    return false;
}

/* In another PID namespace, or on another host, the path may lead to any file at all. */
static bool is_shelf(const char *path, ino_t inode, off_t least_bytes)
{
    struct stat file;
    return stat(path, &file) == 0 && S_ISREG(file.st_mode) && file.st_nlink == 0 &&
           file.st_ino == inode && file.st_size >= least_bytes;
}

bool sl_slot_claim(const char *ticket, struct sl_slot *slot)
{
    char *rest = "";
    struct sl_slot named = {.number = ticket ? (int)strtol(ticket, &rest, 10) : 0};
    ino_t inode = *rest == ':' ? strtoull(rest + 1, &rest, 10) : 0;
    off_t start = sl_slot_start(named), end = start + (off_t)sizeof(struct sl_logbook);
    if (*rest != ':' || !is_shelf(rest + 1, inode, end) || !sl_file_may_grow_to((size_t)end))
        return false;
    named.shelf = above_standard_streams(open(rest + 1, O_RDWR | O_CLOEXEC));
    if (!lock_or_close(named))
        return false;
    /* A script may run several MPI programs in turn. */
    fallocate(named.shelf, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, start, end - start);
    *slot = named;
    return true;
}

bool sl_slot_create(struct sl_slot *slot)
{
    *slot = (struct sl_slot){sl_shelf_create(1), 0};
    return lock_or_close(*slot);
}

pid_t sl_slot_holder(struct sl_slot slot)
{
    struct flock lock = lock_of(slot);
    if (fcntl(slot.shelf, F_GETLK, &lock) != 0 || lock.l_type == F_UNLCK)
        return 0;
    return lock.l_pid > 0 ? lock.l_pid : -1;
}
