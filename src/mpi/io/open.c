/* Opening, closing and deleting. */
#include "mpi/blame/blame.h"
#include "mpi/coll/coll.h"
#include "mpi/construct/create.h"
#include "mpi/io/file_calls.h"
#include "mpi/io/shared.h"
#include "mpi/io/view.h"
#include "mpi/op/op.h"
#include "mpi/p2p/task.h"
#include "stream/owner.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static sl_status check_mode(int mode)
{
    if (__builtin_popcount(mode & (SL_MODE_RDONLY | SL_MODE_WRONLY | SL_MODE_RDWR)) != 1)
        return sl_fail(SL_ERR_AMODE,
                       "amode must have just one of MPI_MODE_RDONLY, _WRONLY and _RDWR");
    if (mode & SL_MODE_RDONLY && mode & (SL_MODE_CREATE | SL_MODE_EXCL))
        return sl_fail(SL_ERR_AMODE, "MPI_MODE_RDONLY rules out MPI_MODE_CREATE and _EXCL");
    if (mode & SL_MODE_RDWR && mode & SL_MODE_SEQUENTIAL)
        return sl_fail(SL_ERR_AMODE, "MPI_MODE_RDWR rules out MPI_MODE_SEQUENTIAL");
    return SL_OK;
}

static sl_status open_disk(struct sl_file *file, const char *path, int more_flags, int permissions)
{
    int flags = file->mode & SL_MODE_RDWR     ? O_RDWR
                : file->mode & SL_MODE_WRONLY ? O_WRONLY
                                              : O_RDONLY;
    unsigned depth = sl_engine_step_out();
    sl_status status = sl_disk_open(path, flags | more_flags, permissions, &file->disk);
    sl_engine_step_in(depth);
    return status;
}

/* Rank 0 alone creates. Were the others to, a path that is local to each host would scatter the
 * data over several files. */
static sl_status open_everywhere(struct sl_file *file, const char *path, const struct sl_info *info)
{
    struct sl_comm *comm = file->comm;
    sl_status status = SL_OK;
    if (file->mode & SL_MODE_CREATE) {
        if (comm->rank == 0)
            status = open_disk(file, path, O_CREAT | (file->mode & SL_MODE_EXCL ? O_EXCL : 0),
                               sl_hinted_permissions(info));
        status = sl_agree(comm, status);
    }
    if (status == SL_OK && !file->disk.path)
        status = open_disk(file, path, 0, 0);
    if (status == SL_OK && file->mode & SL_MODE_APPEND)
        status = sl_disk_size(&file->disk, &file->pointer);
    if (status == SL_OK && file->mode & SL_MODE_DELETE_ON_CLOSE && comm->rank == 0)
        file->directory = open(".", O_PATH | O_CLOEXEC);
    status = sl_agree(comm, status);
    if (status != SL_OK)
        return status;
    return sl_allreduce(SL_IN_PLACE, &file->disk.can_lock, 1,
                        &sl_predefined_datatypes[SL_TYPE_C_BOOL], &sl_predefined_ops[SL_OP_LAND],
                        comm);
}

static sl_status furnish(struct sl_file *file, const char *name, const struct sl_info *info)
{
    sl_status status = sl_agree_on(file->comm, check_mode(file->mode), "amode", file->mode);
    if (status == SL_OK)
        status = open_everywhere(file, sl_disk_path(name), info);
    if (status == SL_OK)
        status = sl_roster_make(file->comm, &file->roster);
    if (status != SL_OK)
        return status;
    file->hints = sl_default_hints(&file->roster, file->comm->size);
    status = sl_file_take_hints(file, info);
    return status == SL_OK ? sl_shared_open(file, file->pointer) : status;
}

static void destroy(struct sl_file *file)
{
    if (file->directory >= 0)
        close(file->directory);
    sl_disk_free(&file->disk);
    sl_view_release(&file->view);
    free(file->roster.ranks);
    file->comm->acts_for = NULL;
    sl_comm_release(file->comm);
    sl_errors_close(&file->errors);
    sl_table_delete(&sl_files, file);
}

sl_status sl_file_open(struct sl_comm *comm, const char *name, int mode, const struct sl_info *info,
                       struct sl_file **opened)
{
    struct sl_comm *own_comm;
    sl_declare(comm, SL_FORM_FILE_OPEN);
    sl_status status = sl_comm_clone(comm, &own_comm);
    if (status != SL_OK)
        return status;
    /* For a request that is completed after the file has been closed. */
    sl_set_errhandler(&own_comm->errors, SL_ERRORS_RETURN);
    struct sl_file *file = sl_table_new(&sl_files);
    *file = (struct sl_file){.object = file->object,
                             .comm = own_comm,
                             .mode = mode,
                             .disk.fd = -1,
                             .directory = AT_FDCWD,
                             .view = sl_default_view()};
    sl_errors_open(&file->errors, SL_FILE_OBJECT, &file->object, sl_null_file_errors.handler);
    status = furnish(file, name, info);
    if (status != SL_OK) {
        destroy(file);
        return status;
    }
    own_comm->acts_for = &file->errors;
    *opened = file;
    return SL_OK;
}

sl_status sl_file_close(struct sl_file **handle)
{
    struct sl_file *file = *handle;
    sl_file_settle(file);
    struct sl_failure failure = file->unseen;
    if (file->split)
        sl_failure_keep(&failure, sl_task_destroy(file->split));
    sl_failure_keep(&failure, sl_shared_close(file));

    unsigned depth = sl_engine_step_out();
    sl_failure_keep(&failure, sl_disk_close(&file->disk));
    sl_engine_step_in(depth);
    sl_declare(file->comm, SL_FORM_FILE_CLOSE);
    sl_status status = sl_agree(file->comm, sl_failure_recall(&failure));
    if (file->mode & SL_MODE_DELETE_ON_CLOSE) {
        sl_failure_keep(&failure, status);
        if (file->comm->rank == 0)
            sl_failure_keep(&failure, sl_disk_delete(file->directory, file->disk.path));
        status = sl_agree(file->comm, sl_failure_recall(&failure));
    }

    if (status != SL_OK)
        sl_blame_errors(&file->errors);
    destroy(file);
    *handle = NULL;
    return status;
}

sl_status sl_file_delete(const char *name, const struct sl_info *info SL_UNUSED)
{
    return sl_disk_delete(AT_FDCWD, sl_disk_path(name));
}
