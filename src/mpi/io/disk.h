/* An open file as the system sees it. Nothing here needs the engine.
 *
 * A failure has the error class that its errno stands for, and a text that names the file. */
#ifndef SL_MPI_IO_DISK_H
#define SL_MPI_IO_DISK_H
#include "mpi/types.h"

#include <pthread.h>
#include <stdatomic.h>

enum sl_way { SL_READING, SL_WRITING };

/* The bytes of a file from `first` up to `end`. */
struct sl_file_range {
    sl_count first, end;
};

struct sl_disk {
    int fd;
    char *path;
    bool is_regular, can_read, can_lock;
    /* An NFS client trusts its cache until it takes a lock, and writes whole pages from it unless
     * it holds one. */
    bool is_on_nfs;
    _Atomic bool is_dirty;
    _Atomic sl_count size_limit;
    /* Goes with the one locked range: the system takes all threads for the same holder. */
    pthread_mutex_t mutex;
};

/* The path in a file name, which may begin with one of ROMIO's prefixes, such as "ufs:". */
const char *sl_disk_path(const char *name);

/* `flags` are open(2)'s. With O_WRONLY the file is opened for reading too, if that is allowed. */
sl_status sl_disk_open(const char *path, int flags, int permissions, struct sl_disk *disk);

/* It is closed even on failure, and keeps its path until it is freed. Its `fd` is then -1. */
sl_status sl_disk_close(struct sl_disk *disk);
void sl_disk_free(struct sl_disk *disk);

/* `directory` is as for unlinkat(2). */
sl_status sl_disk_delete(int directory, const char *path);

/* Looks up RLIMIT_FSIZE. The calls below stop at it, where the system would end the process. */
void sl_disk_learn_limit(struct sl_disk *disk);

/* Sets *moved even on failure. Only a read at the end of the file succeeds with less. */
sl_status sl_disk_move(struct sl_disk *disk, enum sl_way way, sl_count offset, char *data,
                       sl_count bytes, sl_count *moved);

/* Waits for a lock on a range that is not empty. The holder must not wait for another rank, nor
 * take another lock, and nobody may wait here as the engine's owner. */
sl_status sl_disk_lock(struct sl_disk *disk, struct sl_file_range range, bool is_exclusive);
void sl_disk_unlock(struct sl_disk *disk);

sl_status sl_disk_size(const struct sl_disk *disk, sl_count *size);
sl_status sl_disk_resize(struct sl_disk *disk, sl_count size);
sl_status sl_disk_reserve(struct sl_disk *disk, sl_count size);

/* Sends what this process has written to the device. */
sl_status sl_disk_flush(struct sl_disk *disk);

#endif
