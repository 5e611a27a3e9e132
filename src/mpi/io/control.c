/* A file's size, hints and consistency. */
#include "mpi/construct/hints.h"
#include "mpi/info/info_calls.h"
#include "mpi/info/memory_kinds.h"
#include "mpi/io/file_calls.h"
#include "stream/owner.h"

#include <string.h>

/* Rank 0 makes the change, once all members' earlier accesses are over. */
static sl_status change_size(struct sl_file *file, sl_count size,
                             sl_status (*change)(struct sl_disk *, sl_count))
{
    sl_file_settle(file);
    sl_status status = sl_file_require_way(file, SL_WRITING);
    if (status == SL_OK)
        status = sl_file_require_seekable(file, "a change of size");
    status = sl_agree_on(file->comm, status, "size", size);
    if (status != SL_OK)
        return status;
    if (file->comm->rank == 0) {
        unsigned depth = sl_engine_step_out();
        status = change(&file->disk, size);
        sl_engine_step_in(depth);
    }
    return sl_agree(file->comm, status);
}

sl_status sl_file_set_size(struct sl_file *file, sl_count size)
{
    return change_size(file, size, sl_disk_resize);
}

sl_status sl_file_preallocate(struct sl_file *file, sl_count size)
{
    return change_size(file, size, sl_disk_reserve);
}

sl_status sl_file_get_size(const struct sl_file *file, sl_count *size)
{
    return sl_disk_size(&file->disk, size);
}

sl_status sl_file_get_group(const struct sl_file *file, struct sl_group **group)
{
    return sl_comm_group(file->comm, group);
}

sl_status sl_file_get_amode(const struct sl_file *file, int *mode)
{
    *mode = file->mode;
    return SL_OK;
}

sl_status sl_file_set_info(struct sl_file *file, const struct sl_info *info)
{
    sl_file_settle(file);
    sl_status status = sl_agree(file->comm, SL_OK);
    return status == SL_OK ? sl_file_take_hints(file, info) : status;
}

sl_status sl_file_get_info(const struct sl_file *file, struct sl_info **info)
{
    *info = sl_hints_describe(&file->hints);
    sl_info_put(*info, SL_MEMORY_KINDS_KEY, sl_memory_kinds(file->comm));
    if (strlen(file->disk.path) < SL_INFO_VALUE_LIMIT)
        sl_info_put(*info, "filename", file->disk.path);
    return SL_OK;
}

sl_status sl_file_set_atomicity(struct sl_file *file, int flag)
{
    sl_file_settle(file);
    sl_status status = SL_OK;
    if (flag && !file->disk.can_lock)
        status = sl_fail(SL_ERR_UNSUPPORTED_OPERATION,
                         "atomic mode needs locks, which the file system does not offer");
    status = sl_agree_on(file->comm, status, "flag", flag != 0);
    if (status == SL_OK)
        file->is_atomic = flag;
    return status;
}

sl_status sl_file_get_atomicity(const struct sl_file *file, bool *flag)
{
    *flag = file->is_atomic;
    return SL_OK;
}

sl_status sl_file_sync(struct sl_file *file)
{
    sl_file_settle(file);
    unsigned depth = sl_engine_step_out();
    sl_status status = sl_disk_flush(&file->disk);
    /* Taking a lock is what makes an NFS client drop the data that it has cached. */
    if (status == SL_OK && file->disk.can_lock) {
        status = sl_disk_lock(&file->disk, (struct sl_file_range){0, INT64_MAX}, false);
        if (status == SL_OK)
            sl_disk_unlock(&file->disk);
    }
    sl_engine_step_in(depth);
    return sl_agree(file->comm, status);
}
