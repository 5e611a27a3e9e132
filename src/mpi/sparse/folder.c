#include "mpi/sparse/folder.h"

#include "base/memory.h"
#include "mpi/datatype/datatype.h"

#include <inttypes.h>
#include <stdalign.h>
#include <stdlib.h>

enum { CHUNK_BYTES = 4 * SL_KIB };

/* The operation gets addresses that are aligned as malloc's are, wherever the data lies from them.
 */
static void make_room_to_spread(struct sl_folder *folder)
{
    sl_count lowest, bytes;
    sl_datatype_span(folder->type, (sl_count)folder->chunk_count, &lowest, &bytes);
    size_t lead = (size_t)lowest % alignof(max_align_t);
    size_t room = SL_ROUND_UP(lead + (size_t)bytes, alignof(max_align_t));
    folder->spread = sl_alloc_zeroed(2, room);
    folder->left_offset = (sl_count)lead - lowest;
    folder->right_offset = folder->left_offset + (sl_count)room;
}

struct sl_folder sl_folder_new(struct sl_datatype *type, struct sl_op *op)
{
    sl_count widest = SL_MAX(type->size, imaxabs(type->extent));
    struct sl_folder folder = {.type = type, .op = op, .value_bytes = (size_t)type->size};
    folder.chunk_count = widest == 0 ? CHUNK_BYTES : (size_t)SL_MAX(CHUNK_BYTES / widest, 1);
    folder.chunk = sl_resize(NULL, folder.chunk_count, (size_t)SL_MAX(type->size, 1));
    if (!type->dense || type->true_lb != 0)
        make_room_to_spread(&folder);
    sl_datatype_retain(type);
    sl_op_retain(op);
    return folder;
}

void sl_folder_free(struct sl_folder *folder)
{
    free(folder->chunk);
    free(folder->spread);
    sl_datatype_release(folder->type);
    sl_op_release(folder->op);
}

/* totals[i] = chunk[i] op totals[i] */
static void apply(const struct sl_folder *folder, char *totals, sl_count count)
{
    struct sl_datatype *type = folder->type;
    if (!folder->spread) {
        sl_op_apply(folder->op, type, folder->chunk, totals, totals, count);
        return;
    }
    char *left = sl_displace(folder->spread, folder->left_offset);
    char *right = sl_displace(folder->spread, folder->right_offset);
    sl_datatype_unpack(type, left, 0, folder->chunk, count * type->size);
    sl_datatype_unpack(type, right, 0, totals, count * type->size);
    sl_op_apply(folder->op, type, left, right, right, count);
    sl_datatype_pack(type, right, 0, totals, count * type->size);
}

void sl_fold_stage(const struct sl_folder *folder, const struct sl_stage *stage, char *values)
{
    const struct sl_fold *fold = &stage->fold;
    if (fold->total_count == 0)
        return;
    size_t bytes = folder->value_bytes, first = fold->total_count;
    char *totals = values + stage->in.value_count * bytes;
    sl_gather_values(&fold->operands, 0, fold->total_count, bytes, values, totals);
    for (size_t round = 1; round < fold->round_count; first += fold->round_lengths[round++]) {
        for (size_t done = 0; done < fold->round_lengths[round]; done += folder->chunk_count) {
            size_t count = SL_MIN(fold->round_lengths[round] - done, folder->chunk_count);
            sl_gather_values(&fold->operands, first + done, count, bytes, values, folder->chunk);
            apply(folder, totals + done * bytes, (sl_count)count);
        }
    }
}
