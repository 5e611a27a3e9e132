#include "mpi/io/disk.h"

#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <unistd.h>

/* A failure's text has room for this much of a path, and for the cause. */
enum { SHOWN_PATH_BYTES = 120 };

static sl_status class_of(int error)
{
    switch (error) {
    case EACCES:
    case EPERM:
        return SL_ERR_ACCESS;
    case EROFS:
        return SL_ERR_READ_ONLY;
    case ENOENT:
        return SL_ERR_NO_SUCH_FILE;
    case EEXIST:
        return SL_ERR_FILE_EXISTS;
    case EISDIR:
    case ELOOP:
    case ENAMETOOLONG:
    case ENOTDIR:
        return SL_ERR_BAD_FILE;
    case EBUSY:
    case ETXTBSY:
        return SL_ERR_FILE_IN_USE;
    case ENOSPC:
        return SL_ERR_NO_SPACE;
    case EDQUOT:
        return SL_ERR_QUOTA;
    case ESPIPE:
        return SL_ERR_UNSUPPORTED_OPERATION;
    default:
        return SL_ERR_IO;
    }
}

static sl_status fail_because(sl_status class, const char *verb, const char *path,
                              const char *cause)
{
    size_t length = strlen(path), cut = length - SL_MIN(length, SHOWN_PATH_BYTES);
    return sl_fail(class, "cannot %s %s%s: %s", verb, cut ? "..." : "", path + cut, cause);
}

static sl_status fail(int error, const char *verb, const char *path)
{
    return fail_because(class_of(error), verb, path, strerror(error));
}

static sl_status fail_at_limit(const struct sl_disk *disk)
{
    return fail_because(SL_ERR_QUOTA, "extend", disk->path,
                        "it would pass this process's limit on the size of files (ulimit -f)");
}

const char *sl_disk_path(const char *name)
{
    static const char *const prefixes[] = {
        "gpfs:", "lustre:", "nfs:", "panfs:", "pvfs2:", "ufs:", "xfs:"};
    for (size_t i = 0; i < SL_COUNT_OF(prefixes); i++)
        if (strncasecmp(name, prefixes[i], strlen(prefixes[i])) == 0)
            return name + strlen(prefixes[i]);
    return name;
}

static int open_as(const char *path, int flags, int access, int permissions)
{
    flags = (flags & ~O_ACCMODE) | access | O_CLOEXEC | O_NOCTTY;
    return (int)TEMP_FAILURE_RETRY(open(path, flags, permissions));
}

static bool is_on_nfs(int fd)
{
    struct statfs about;
    return fstatfs(fd, &about) == 0 && about.f_type == NFS_SUPER_MAGIC;
}

sl_status sl_disk_open(const char *path, int flags, int permissions, struct sl_disk *disk)
{
    /* Looked at first, because opening a pipe would wait for its other end. */
    struct stat about;
    mode_t kind = stat(path, &about) == 0 ? about.st_mode & S_IFMT : S_IFREG;
    if (kind == S_IFDIR || kind == S_IFIFO)
        return fail(kind == S_IFDIR ? EISDIR : ESPIPE, "open", path);

    bool only_writes = (flags & O_ACCMODE) == O_WRONLY;
    int fd = open_as(path, flags, only_writes ? O_RDWR : flags & O_ACCMODE, permissions);
    bool can_read = fd >= 0;
    if (fd < 0 && only_writes && errno == EACCES)
        fd = open_as(path, flags, O_WRONLY, permissions);
    if (fd < 0)
        return fail(errno, "open", path);

    *disk = (struct sl_disk){.fd = fd,
                             .path = sl_copy_text(path),
                             .is_regular = kind == S_IFREG,
                             .can_read = can_read,
                             .can_lock =
                                 fcntl(fd, F_OFD_GETLK, &(struct flock){.l_type = F_WRLCK}) == 0,
                             .is_on_nfs = is_on_nfs(fd),
                             .mutex = PTHREAD_MUTEX_INITIALIZER};
    return SL_OK;
}

sl_status sl_disk_close(struct sl_disk *disk)
{
    /* A network's file system may say only now that a write found no room. */
    sl_status status = close(disk->fd) == 0 ? SL_OK : fail(errno, "close", disk->path);
    disk->fd = -1;
    return status;
}

void sl_disk_free(struct sl_disk *disk)
{
    if (disk->fd >= 0)
        close(disk->fd);
    free(disk->path);
}

sl_status sl_disk_delete(int directory, const char *path)
{
    return unlinkat(directory, path, 0) == 0 ? SL_OK : fail(errno, "delete", path);
}

void sl_disk_learn_limit(struct sl_disk *disk)
{
    struct rlimit limit = {.rlim_cur = RLIM_INFINITY};
    if (disk->is_regular)
        getrlimit(RLIMIT_FSIZE, &limit);
    disk->size_limit = (sl_count)SL_MIN(limit.rlim_cur, INT64_MAX);
}

sl_status sl_disk_move(struct sl_disk *disk, enum sl_way way, sl_count offset, char *data,
                       sl_count bytes, sl_count *moved)
{
    for (*moved = 0; *moved < bytes;) {
        sl_count at = offset + *moved;
        size_t left = (size_t)(bytes - *moved);
        if (way == SL_WRITING && at >= disk->size_limit)
            return fail_at_limit(disk);
        ssize_t part = way == SL_READING ? pread(disk->fd, data + *moved, left, at)
                                         : pwrite(disk->fd, data + *moved, left, at);
        if (part < 0 && errno == EINTR)
            continue;
        if (part < 0)
            return fail(errno, way == SL_READING ? "read" : "write", disk->path);
        if (part == 0)
            return way == SL_READING ? SL_OK : fail(ENOSPC, "write", disk->path);
        if (way == SL_WRITING)
            disk->is_dirty = true;
        *moved += part;
    }
    return SL_OK;
}

sl_status sl_disk_lock(struct sl_disk *disk, struct sl_file_range range, bool is_exclusive)
{
    /* Only a descriptor that can read may have a shared lock. */
    struct flock lock = {.l_type = is_exclusive || !disk->can_read ? F_WRLCK : F_RDLCK,
                         .l_start = range.first,
                         .l_len = range.end - range.first};
    pthread_mutex_lock(&disk->mutex);
    if (TEMP_FAILURE_RETRY(fcntl(disk->fd, F_OFD_SETLKW, &lock)) == 0)
        return SL_OK;
    sl_status status = fail(errno, "lock", disk->path);
    pthread_mutex_unlock(&disk->mutex);
    return status;
}

void sl_disk_unlock(struct sl_disk *disk)
{
    fcntl(disk->fd, F_OFD_SETLK, &(struct flock){.l_type = F_UNLCK});
    pthread_mutex_unlock(&disk->mutex);
}

sl_status sl_disk_size(const struct sl_disk *disk, sl_count *size)
{
    /* Unlike fstat, this knows the size of a block device. */
    off_t end = lseek(disk->fd, 0, SEEK_END);
    if (end < 0)
        return fail(errno, "find the size of", disk->path);
    *size = end;
    return SL_OK;
}

static sl_status check_growth(struct sl_disk *disk, sl_count size)
{
    sl_count present = 0;
    sl_status status = sl_disk_size(disk, &present);
    sl_disk_learn_limit(disk);
    disk->is_dirty = true;
    return status == SL_OK && size > SL_MAX(present, disk->size_limit) ? fail_at_limit(disk)
                                                                       : status;
}

sl_status sl_disk_resize(struct sl_disk *disk, sl_count size)
{
    sl_status status = check_growth(disk, size);
    if (status == SL_OK && TEMP_FAILURE_RETRY(ftruncate(disk->fd, size)) != 0)
        return fail(errno, "resize", disk->path);
    return status;
}

sl_status sl_disk_reserve(struct sl_disk *disk, sl_count size)
{
    sl_status status = check_growth(disk, size);
    if (status != SL_OK || size == 0)
        return status;
    int error;
    do
        error = posix_fallocate(disk->fd, 0, size);
    while (error == EINTR);
    return error == 0 ? SL_OK : fail(error, "reserve space for", disk->path);
}

sl_status sl_disk_flush(struct sl_disk *disk)
{
    if (!atomic_exchange(&disk->is_dirty, false) || fdatasync(disk->fd) == 0)
        return SL_OK;
    /* A device such as /dev/null keeps nothing back. */
    return errno == EINVAL && !disk->is_regular ? SL_OK : fail(errno, "flush", disk->path);
}
