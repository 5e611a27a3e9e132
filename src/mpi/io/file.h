/* Files. file_calls.h has the MPI calls. */
#ifndef SL_MPI_IO_FILE_H
#define SL_MPI_IO_FILE_H
#include "base/list.h"
#include "mpi/comm/comm.h"
#include "mpi/error/failure.h"
#include "mpi/io/datarep.h"
#include "mpi/io/hints.h"
#include "mpi/io/tiling.h"

/* The bits of an access mode. */
enum sl_file_mode {
    SL_MODE_RDONLY = 1 << 0,
    SL_MODE_WRONLY = 1 << 1,
    SL_MODE_RDWR = 1 << 2,
    SL_MODE_CREATE = 1 << 3,
    SL_MODE_EXCL = 1 << 4,
    SL_MODE_APPEND = 1 << 5,
    SL_MODE_DELETE_ON_CLOSE = 1 << 6,
    SL_MODE_SEQUENTIAL = 1 << 7,
    SL_MODE_UNIQUE_OPEN = 1 << 8
};

struct sl_file_view {
    struct sl_datatype *etype, *filetype; /* As the program gave them. */
    const struct sl_datarep *datarep;
    sl_count etype_bytes;    /* In the file. */
    struct sl_tiling tiling; /* The view has a reference to its type. */
};

/* All members have the same mode, hints, atomicity and answer to whether locks work. */
struct sl_file {
    struct sl_object object;
    struct sl_errors errors;
    struct sl_comm *comm; /* Its own. */
    int mode;
    bool is_atomic;
    struct sl_disk disk;
    int directory; /* The working directory at the opening, if closing deletes the file. */
    struct sl_file_hints hints;
    struct sl_roster roster;
    struct sl_file_view view;
    sl_count pointer; /* In etypes. */
    struct {
        struct sl_win *win;
        sl_count lone;        /* Stands in for the window if there is one member. */
    } shared;                 /* See shared.h. */
    int unfinished;           /* Operations, as operation.h has them. */
    struct sl_list queue;     /* The collective ones among those. Only the first is under way. */
    struct sl_request *split; /* A split collective that has begun. */
    int split_kind;
    struct sl_failure unseen; /* Of an operation whose request was freed: closing reports it. */
};

extern struct sl_table sl_files;

/* Waits for the file's operations. Every collective call but an access begins with this, so that
 * all members begin the collectives on the file's communicator in one order. */
void sl_file_settle(const struct sl_file *file);

/* Collective: if any member has failed, all do, and those that had not are told who has and why. */
sl_status sl_agree(struct sl_comm *comm, sl_status status);

/* The same, and it fails with SL_ERR_NOT_SAME unless all give one value for this argument. */
sl_status sl_agree_on(struct sl_comm *comm, sl_status status, const char *name, sl_count value);

/* Another member's failure becomes this thread's. */
sl_status sl_failure_adopt(const struct sl_failure *failure, int rank);

/* Fails if the file was opened for sequential access, which rules out `what`. */
sl_status sl_file_require_seekable(const struct sl_file *file, const char *what);

/* Fails unless the file's mode allows an access of this way. */
sl_status sl_file_require_way(const struct sl_file *file, enum sl_way way);

/* Collective: all members take rank 0's hints. None of them may be in a collective access. */
sl_status sl_file_take_hints(struct sl_file *file, const struct sl_info *info);

#endif
