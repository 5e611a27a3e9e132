#include "mpi/io/view.h"

#include "mpi/coll/agreement.h"
#include "mpi/coll/coll.h"
#include "mpi/io/file_calls.h"
#include "mpi/io/shared.h"

#include <inttypes.h>
#include <string.h>

struct sl_file_view sl_default_view(void)
{
    return (struct sl_file_view){.etype = SL_BYTE,
                                 .filetype = SL_BYTE,
                                 .datarep = &sl_native_datarep,
                                 .etype_bytes = 1,
                                 .tiling = {.type = SL_BYTE, .runs = 1}};
}

void sl_view_release(struct sl_file_view *view)
{
    sl_datatype_release(view->etype);
    sl_datatype_release(view->filetype);
    sl_datatype_release(view->tiling.type);
}

/* On success the tiling has a reference to its type. */
static sl_status tile_type(const struct sl_file *file, const struct sl_datarep *datarep,
                           const char *what, struct sl_datatype *type, struct sl_tiling *tiling)
{
    struct sl_datatype *scaled;
    sl_status status = sl_datarep_scale(datarep, type, &scaled);
    if (status != SL_OK)
        return status;
    status = sl_tiling_make(what, 0, scaled, file->mode & SL_MODE_RDONLY, tiling);
    if (status != SL_OK)
        sl_datatype_release(scaled);
    return status;
}

/* Turns a default view into this one, but for the displacement. It is to be released either way. */
static sl_status make_view(const struct sl_file *file, struct sl_datatype *etype,
                           struct sl_datatype *filetype, const char *datarep,
                           struct sl_file_view *view)
{
    sl_datatype_retain(view->etype = etype);
    sl_datatype_retain(view->filetype = filetype);
    if (etype->size == 0)
        return sl_fail(SL_ERR_TYPE, "the etype holds no data");
    if (filetype->size % etype->size != 0)
        return sl_fail(SL_ERR_TYPE,
                       "the filetype's %" PRId64
                       " bytes are not a whole number of etypes of %" PRId64,
                       filetype->size, etype->size);

    struct sl_tiling etype_tiling;
    sl_status status = sl_datarep_find(datarep, &view->datarep);
    if (status == SL_OK)
        status = tile_type(file, view->datarep, "etype", etype, &etype_tiling);
    if (status != SL_OK)
        return status;
    view->etype_bytes = etype_tiling.type->size;
    sl_datatype_release(etype_tiling.type);
    return tile_type(file, view->datarep, "filetype", filetype, &view->tiling);
}

static sl_status check_displacement(const struct sl_file *file, sl_count displacement)
{
    bool is_current = displacement == SL_DISPLACEMENT_CURRENT;
    if (is_current == ((file->mode & SL_MODE_SEQUENTIAL) != 0))
        return SL_OK;
    return sl_fail(SL_ERR_ARG,
                   "disp must %sbe MPI_DISPLACEMENT_CURRENT, as the file was %sopened "
                   "with MPI_MODE_SEQUENTIAL",
                   is_current ? "not " : "", is_current ? "not " : "");
}

/* Collective: sets the shared pointer to 0, and gives the offset in the file at which it was. */
static sl_status reset_shared_pointer(struct sl_file *file, sl_count *offset)
{
    sl_status status = SL_OK;
    sl_count pointer = 0;
    if (file->comm->rank == 0)
        status = sl_shared_replace(file, 0, &pointer);
    if (!(file->mode & SL_MODE_SEQUENTIAL))
        return sl_agree(file->comm, status);
    if (status == SL_OK && file->comm->rank == 0)
        status = sl_file_get_byte_offset(file, pointer, offset);
    status = sl_agree(file->comm, status);
    return status == SL_OK ? sl_bcast(offset, sizeof *offset, SL_BYTE, 0, file->comm) : status;
}

static sl_status find_extent(const struct sl_datarep *datarep, struct sl_datatype *type,
                             sl_count *extent)
{
    struct sl_datatype *scaled;
    sl_status status = sl_datarep_scale(datarep, type, &scaled);
    if (status == SL_OK) {
        *extent = scaled->extent;
        sl_datatype_release(scaled);
    }
    return status;
}

static sl_status check_views(const struct sl_file *file, const struct sl_file_view *view)
{
    sl_count etype_extent = 0;
    sl_status status = sl_comm_is_checked(file->comm)
                           ? find_extent(view->datarep, view->etype, &etype_extent)
                           : SL_OK;
    struct sl_agreed_terms terms = {.each = {{"datarep", .text = view->datarep->name},
                                             {"an etype of extent", .number = etype_extent}}};
    return status == SL_OK ? sl_check_terms(file->comm, SL_FORM_FILE_SET_VIEW, &terms) : status;
}

sl_status sl_file_set_view(struct sl_file *file, sl_count displacement, struct sl_datatype *etype,
                           struct sl_datatype *filetype, const char *datarep,
                           const struct sl_info *info)
{
    sl_file_settle(file);
    struct sl_file_view view = sl_default_view();
    sl_status status = check_displacement(file, displacement);
    if (status == SL_OK)
        status = make_view(file, etype, filetype, datarep, &view);
    sl_declare(file->comm, SL_FORM_FILE_SET_VIEW);
    status = sl_agree(file->comm, status);
    if (status == SL_OK)
        status = check_views(file, &view);
    if (status == SL_OK)
        status = reset_shared_pointer(file, &displacement);
    if (status != SL_OK) {
        sl_view_release(&view);
        return status;
    }
    view.tiling.displacement = displacement;
    sl_view_release(&file->view);
    file->view = view;
    file->pointer = 0;
    return sl_file_take_hints(file, info);
}

sl_status sl_file_get_view(const struct sl_file *file, sl_count *displacement,
                           struct sl_datatype **etype, struct sl_datatype **filetype, char *datarep)
{
    const struct sl_file_view *view = &file->view;
    *displacement = view->tiling.displacement;
    *etype = sl_datatype_hand_out(view->etype);
    *filetype = sl_datatype_hand_out(view->filetype);
    memcpy(datarep, view->datarep->name, strlen(view->datarep->name) + 1);
    return SL_OK;
}

sl_status sl_file_get_type_extent(const struct sl_file *file, struct sl_datatype *type,
                                  sl_count *extent)
{
    return find_extent(file->view.datarep, type, extent);
}

sl_status sl_file_get_byte_offset(const struct sl_file *file, sl_count offset, sl_count *bytes)
{
    const struct sl_file_view *view = &file->view;
    struct sl_file_range byte = {.first = view->tiling.displacement};
    sl_count position;
    if (view->tiling.type->size > 0 &&
        (__builtin_mul_overflow(offset, view->etype_bytes, &position) ||
         !sl_tiling_span(&view->tiling, position, 1, &byte)))
        return sl_fail(SL_ERR_ARG, "offset %" PRId64 " lies outside any file", offset);
    *bytes = byte.first;
    return SL_OK;
}
