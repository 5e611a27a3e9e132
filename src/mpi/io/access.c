#include "mpi/io/access.h"

#include "base/memory.h"
#include "stream/owner.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static sl_status check_fit(const struct sl_file_view *view, enum sl_way way, sl_count bytes)
{
    if (bytes % view->etype_bytes != 0)
        return sl_fail(SL_ERR_TYPE,
                       "the data's %" PRId64 " bytes are not a whole number of etypes of %" PRId64,
                       bytes, view->etype_bytes);
    if (bytes > 0 && view->tiling.type->size == 0 && way == SL_WRITING)
        return sl_fail(SL_ERR_TYPE, "the filetype is empty, so the view has no room for data");
    return SL_OK;
}

static bool needs_locks(const struct sl_file *file, enum sl_way way)
{
    /* Whoever sieves may have opened the file apart, with any view: so even a plain write locks. */
    if (way == SL_WRITING)
        return file->hints.sieves[way] != SL_DISABLED || file->disk.is_on_nfs;
    /* A rank's own write may have gone through an aggregator on another host, or its read may. */
    return file->disk.is_on_nfs && file->roster.host_count > 1 && file->mode & SL_MODE_RDWR;
}

static struct sl_access_rules rules_for(const struct sl_file *file, enum sl_way way)
{
    const struct sl_disk *disk = &file->disk;
    bool may_lock = disk->is_regular && disk->can_lock;
    bool may_sieve = disk->can_read && (way == SL_READING ? disk->is_regular : may_lock);
    return (struct sl_access_rules){.is_atomic = file->is_atomic,
                                    .locks_each_range =
                                        may_lock && !file->is_atomic && needs_locks(file, way),
                                    .sieves = may_sieve ? file->hints.sieves[way] : SL_DISABLED,
                                    .buffer_bytes = file->hints.sieve_bytes[way]};
}

void sl_access_open(struct sl_file_access *access, struct sl_file *file, struct sl_file_data data)
{
    *access = (struct sl_file_access){.file = file,
                                      .rules = rules_for(file, data.way),
                                      .is_at_end = file->view.tiling.type->size == 0};
    sl_failure_keep(&access->failure, sl_stage_open(&access->stage, data, file->view.datarep));
    sl_failure_keep(&access->failure, check_fit(&file->view, data.way, access->stage.bytes));
    if (data.way == SL_WRITING)
        sl_disk_learn_limit(&file->disk);
}

void sl_access_close(struct sl_file_access *access)
{
    sl_stage_close(&access->stage);
    free(access->pieces.items);
    free(access->sieve);
}

void sl_access_place(struct sl_file_access *access, sl_count offset)
{
    const struct sl_file_view *view = &access->file->view;
    sl_status status = SL_OK;
    if (offset < 0)
        status = sl_fail(SL_ERR_ARG, "offset is %" PRId64 ", which is negative", offset);
    else if (!sl_access_is_over(access) &&
             (__builtin_mul_overflow(offset, view->etype_bytes, &access->start) ||
              !sl_tiling_span(&view->tiling, access->start, access->stage.bytes, &access->span)))
        status = sl_fail(SL_ERR_ARG, "%" PRId64 " bytes at offset %" PRId64 " lie outside any file",
                         access->stage.bytes, offset);
    sl_failure_keep(&access->failure, status);
}

struct sl_outcome sl_access_outcome(const struct sl_file_access *access)
{
    return (struct sl_outcome){.bytes = sl_stage_moved(&access->stage),
                               .source = access->file->comm->rank};
}

bool sl_should_sieve(const struct sl_file_access *access, sl_count runs, sl_count span_bytes)
{
    enum sl_choice choice = access->rules.sieves;
    return runs > 1 && choice != SL_DISABLED &&
           (choice == SL_ENABLED || sl_sieving_pays(access->stage.data.way, runs, span_bytes));
}

sl_status sl_access_lock(struct sl_file_access *access, struct sl_file_range range, bool is_sieved)
{
    if (!access->rules.locks_each_range)
        return SL_OK;
    return sl_disk_lock(&access->file->disk, range,
                        is_sieved && access->stage.data.way == SL_WRITING);
}

void sl_access_unlock(struct sl_file_access *access)
{
    if (access->rules.locks_each_range)
        sl_disk_unlock(&access->file->disk);
}

sl_status sl_access_sieve(struct sl_file_access *access, struct sl_file_range range,
                          sl_count *found)
{
    sl_count bytes = range.end - range.first;
    if (bytes > access->sieve_bytes) {
        free(access->sieve);
        access->sieve = sl_alloc((size_t)bytes);
        access->sieve_bytes = bytes;
    }
    sl_status status =
        sl_disk_move(&access->file->disk, SL_READING, range.first, access->sieve, bytes, found);
    memset(access->sieve + *found, 0, (size_t)(bytes - *found));
    return status;
}

static struct sl_share list(struct sl_file_access *access, sl_count bytes,
                            struct sl_file_range window)
{
    access->pieces.count = 0;
    return sl_tiling_list(&access->file->view.tiling, sl_access_position(access), bytes, window,
                          &access->pieces);
}

/* These two move the listed pieces, which span `range` and hold `bytes`. */
static sl_status move_sieved(struct sl_file_access *access, struct sl_file_range range, char *data,
                             sl_count bytes, sl_count *moved)
{
    enum sl_way way = access->stage.data.way;
    sl_count span_bytes = range.end - range.first, found, written;
    sl_status status = sl_access_sieve(access, range, &found);
    if (status != SL_OK)
        return status;
    if (way == SL_READING && found < span_bytes)
        bytes = list(access, bytes, (struct sl_file_range){range.first, range.first + found}).bytes;
    sl_pieces_copy(access->pieces.items, access->pieces.count, way, access->sieve, data);
    if (way == SL_WRITING)
        status = sl_disk_move(&access->file->disk, way, range.first, access->sieve, span_bytes,
                              &written);
    *moved = status == SL_OK ? bytes : 0;
    return status;
}

static sl_status move_each_run(struct sl_file_access *access, struct sl_file_range range,
                               char *data, sl_count *moved)
{
    for (uint32_t i = 0; i < access->pieces.count; i++) {
        struct sl_file_piece piece = access->pieces.items[i];
        for (sl_count run = 0; run < piece.count; run++) {
            sl_count offset = range.first + piece.offset + run * piece.stride, part;
            sl_status status = sl_disk_move(&access->file->disk, access->stage.data.way, offset,
                                            data + *moved, piece.bytes, &part);
            *moved += part;
            if (part < piece.bytes)
                return status;
        }
    }
    return SL_OK;
}

/* Moves what one buffer's length of the file holds, or without gaps, up to `most_bytes`. */
static void move_stretch(struct sl_file_access *access, sl_count most_bytes)
{
    const struct sl_file *file = access->file;
    struct sl_file_stage *stage = &access->stage;
    sl_count buffer_bytes = access->rules.buffer_bytes;
    sl_count first = sl_tiling_offset(&file->view.tiling, sl_access_position(access));
    sl_count window_bytes = file->view.tiling.type->dense ? SL_WINDOW_LIMIT : buffer_bytes;
    struct sl_file_range range = {first, first + SL_MIN(window_bytes, INT64_MAX - first)};
    struct sl_share share =
        list(access, SL_MIN(sl_stage_reach(stage, buffer_bytes), most_bytes), range);
    range.end = first + share.end;

    bool is_sieved = sl_should_sieve(access, share.runs, share.end);
    char *data;
    sl_count moved = 0;
    sl_status status = sl_stage_begin(stage, share.bytes, &data);
    if (status == SL_OK)
        status = sl_access_lock(access, range, is_sieved);
    if (status == SL_OK) {
        status = is_sieved ? move_sieved(access, range, data, share.bytes, &moved)
                           : move_each_run(access, range, data, &moved);
        sl_access_unlock(access);
    }
    sl_failure_keep(&access->failure, status);
    sl_failure_keep(&access->failure, sl_stage_end(stage, moved));
    access->is_at_end = moved < share.bytes;
}

static void move_up_to(struct sl_file_access *access, sl_count bytes)
{
    sl_count end = access->stage.done + SL_MIN(bytes, access->stage.bytes - access->stage.done);
    while (access->stage.done < end && !sl_access_is_over(access))
        move_stretch(access, end - access->stage.done);
}

static void move_atomically(struct sl_file_access *access)
{
    struct sl_disk *disk = &access->file->disk;
    sl_status status = sl_disk_lock(disk, access->span, access->stage.data.way == SL_WRITING);
    sl_failure_keep(&access->failure, status);
    if (status == SL_OK) {
        move_up_to(access, INT64_MAX);
        sl_disk_unlock(disk);
    }
}

void sl_access_advance(struct sl_file_access *access, sl_count bytes)
{
    if (sl_access_is_over(access))
        return;
    unsigned depth = sl_engine_step_out();
    if (access->rules.is_atomic)
        move_atomically(access);
    else
        move_up_to(access, bytes);
    sl_engine_step_in(depth);
}
