/* Reading and setting the file pointers, which count the view's etypes. */
#include "mpi/io/file_calls.h"
#include "mpi/io/shared.h"

#include <inttypes.h>

/* The offset of the first etype that lies wholly past the end of the file. */
static sl_status find_end(const struct sl_file *file, sl_count *offset)
{
    sl_count size = 0, etype_bytes = file->view.etype_bytes;
    sl_status status = sl_disk_size(&file->disk, &size);
    sl_count position = sl_tiling_position(&file->view.tiling, size);
    *offset = position / etype_bytes + (position % etype_bytes != 0);
    return status;
}

static sl_status seek(const struct sl_file *file, sl_count offset, enum sl_whence whence,
                      sl_count *pointer)
{
    sl_count base = whence == SL_SEEK_CUR ? *pointer : 0, sought;
    sl_status status = sl_file_require_seekable(file, "seeking");
    if (status == SL_OK && whence == SL_SEEK_END)
        status = find_end(file, &base);
    if (status != SL_OK)
        return status;
    if (__builtin_add_overflow(base, offset, &sought) || sought < 0)
        return sl_fail(SL_ERR_ARG, "%" PRId64 " etypes from %" PRId64 " is outside the view",
                       offset, base);
    *pointer = sought;
    return SL_OK;
}

sl_status sl_file_seek(struct sl_file *file, sl_count offset, enum sl_whence whence)
{
    return seek(file, offset, whence, &file->pointer);
}

sl_status sl_file_seek_shared(struct sl_file *file, sl_count offset, enum sl_whence whence)
{
    sl_file_settle(file);
    sl_status status = sl_agree_on(file->comm, SL_OK, "offset", offset);
    if (status == SL_OK && file->comm->rank == 0) {
        sl_count pointer = 0, before;
        status = sl_shared_add(file, 0, &pointer);
        if (status == SL_OK)
            status = seek(file, offset, whence, &pointer);
        if (status == SL_OK)
            status = sl_shared_replace(file, pointer, &before);
    }
    return sl_agree(file->comm, status);
}

sl_status sl_file_get_position(const struct sl_file *file, sl_count *offset)
{
    *offset = file->pointer;
    return sl_file_require_seekable(file, "a pointer for each rank");
}

sl_status sl_file_get_position_shared(struct sl_file *file, sl_count *offset)
{
    return sl_shared_add(file, 0, offset);
}
