#include "mpi/io/window.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

static struct sl_file_range range_of(const struct sl_file_window *window)
{
    return (struct sl_file_range){window->origin + window->first, window->origin + window->end};
}

static sl_status read_window(const struct sl_file_window *window, struct sl_file_access *access)
{
    struct sl_disk *disk = &access->file->disk;
    struct sl_file_range range = range_of(window);
    sl_status status = sl_access_lock(access, range, false);
    if (status != SL_OK)
        return status;
    sl_count bytes = range.end - range.first, found;
    status =
        sl_disk_move(disk, SL_READING, range.first, window->bytes + window->first, bytes, &found);
    sl_access_unlock(access);
    if (status == SL_OK && found < bytes)
        return sl_fail(SL_ERR_IO, "%s became shorter while it was read", disk->path);
    return status;
}

void sl_window_open(struct sl_file_window *window, struct sl_file_access *access, sl_count origin,
                    struct sl_share all)
{
    size_t window_bytes = (size_t)access->file->hints.window_bytes;
    window->origin = origin;
    window->first = all.first;
    window->end = all.end;
    if (!window->bytes)
        window->bytes = sl_alloc(window_bytes);
    if (access->stage.data.way == SL_READING) {
        sl_failure_keep(&access->failure, read_window(window, access));
        return;
    }
    if (!window->marks)
        window->marks = sl_alloc(window_bytes);
    window->shift = __builtin_ctz(all.grain);
    memset(window->marks + (all.first >> window->shift), 0, (all.end - all.first) >> window->shift);
}

void sl_window_serve(struct sl_file_window *window, enum sl_way way,
                     const struct sl_file_piece *pieces, uint32_t count, char *data)
{
    sl_pieces_copy(pieces, count, way, window->bytes, data);
    if (way == SL_WRITING)
        sl_pieces_mark(pieces, count, window->shift, window->marks);
}

/* The offset of the first grain from `offset` on that has this mark, or else the end. */
static sl_count find_mark(const struct sl_file_window *window, sl_count offset, int mark)
{
    const char *found = memchr(window->marks + (offset >> window->shift), mark,
                               (size_t)(window->end - offset) >> window->shift);
    return found ? (found - window->marks) << window->shift : window->end;
}

/* Moves *run on to the next that has been filled. Start from a run that ends at `first`. */
static bool next_run(const struct sl_file_window *window, struct sl_file_range *run)
{
    run->first = find_mark(window, run->end, 1);
    run->end = find_mark(window, run->first, 0);
    return run->first < run->end;
}

static bool should_sieve(const struct sl_file_window *window, const struct sl_file_access *access)
{
    sl_count runs = 0;
    for (struct sl_file_range run = {.end = window->first}; next_run(window, &run);)
        if (sl_should_sieve(access, ++runs, window->end - window->first))
            return true;
    return false;
}

static sl_status write_sieved(const struct sl_file_window *window, struct sl_file_access *access,
                              struct sl_file_range range)
{
    sl_count moved;
    sl_status status = sl_access_sieve(access, range, &moved);
    if (status != SL_OK)
        return status;
    for (struct sl_file_range run = {.end = window->first}; next_run(window, &run);)
        memcpy(access->sieve + (run.first - window->first), window->bytes + run.first,
               (size_t)(run.end - run.first));
    return sl_disk_move(&access->file->disk, SL_WRITING, range.first, access->sieve,
                        range.end - range.first, &moved);
}

static sl_status write_each_run(const struct sl_file_window *window, struct sl_disk *disk)
{
    sl_status status = SL_OK;
    sl_count moved;
    for (struct sl_file_range run = {.end = window->first};
         status == SL_OK && next_run(window, &run);)
        status = sl_disk_move(disk, SL_WRITING, window->origin + run.first,
                              window->bytes + run.first, run.end - run.first, &moved);
    return status;
}

void sl_window_write(const struct sl_file_window *window, struct sl_file_access *access)
{
    if (access->failure.status != SL_OK)
        return;
    struct sl_file_range range = range_of(window);
    bool is_sieved = should_sieve(window, access);
    sl_status status = sl_access_lock(access, range, is_sieved);
    if (status == SL_OK) {
        status = is_sieved ? write_sieved(window, access, range)
                           : write_each_run(window, &access->file->disk);
        sl_access_unlock(access);
    }
    sl_failure_keep(&access->failure, status);
}

void sl_window_free(struct sl_file_window *window)
{
    free(window->bytes);
    free(window->marks);
}
