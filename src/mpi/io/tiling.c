#include "mpi/io/tiling.h"

#include "base/memo.h"
#include "base/memory.h"

#include <inttypes.h>

enum { FIRST_ROOM = 16, PIECE_LIMIT = 4 * SL_MIB / sizeof(struct sl_file_piece) };

/* The order of a loop's runs. Offsets are from its first byte. */
struct survey {
    sl_count runs, last_start, end;
    bool overlaps, goes_back;
};

static struct survey survey_of_run(sl_count bytes)
{
    return (struct survey){.runs = 1, .end = bytes};
}

static struct survey repeat(struct survey body, const struct sl_loop *loop)
{
    if (loop->count > 1) {
        body.goes_back |= loop->stride < body.last_start;
        body.overlaps |= loop->stride < body.end;
        body.runs *= loop->count;
        body.last_start += (loop->count - 1) * loop->stride;
        body.end += (loop->count - 1) * loop->stride;
    }
    return body;
}

static sl_count member_bytes(const struct sl_loop_list *list, sl_count member)
{
    return list->starts[member + 1] - list->starts[member];
}

static struct survey survey_loop(const struct sl_loop *loop, struct sl_memo *known);

static struct survey survey_list(const struct sl_loop_list *list, struct sl_memo *known)
{
    struct survey all = {0};
    for (sl_count i = 0; i < list->count; i++) {
        struct survey member = list->loops ? survey_loop(&list->loops[i], known)
                                           : survey_of_run(member_bytes(list, i));
        sl_count start = list->offsets[i];
        all.goes_back |= member.goes_back || start < all.last_start;
        all.overlaps |= member.overlaps || start < all.end;
        all.runs += member.runs;
        all.last_start = start + member.last_start;
        all.end = SL_MAX(all.end, start + member.end);
    }
    return all;
}

static struct survey survey_loop(const struct sl_loop *loop, struct sl_memo *known)
{
    if (!loop->list)
        return repeat(survey_of_run(loop->body_bytes), loop);
    struct survey *body = sl_memo_value(known, loop->list, sizeof *body);
    if (body->runs == 0)
        *body = survey_list(loop->list, known);
    return repeat(*body, loop);
}

sl_status sl_tiling_make(const char *what, sl_count displacement, struct sl_datatype *type,
                         bool may_overlap, struct sl_tiling *tiling)
{
    struct sl_memo known = {0};
    struct survey survey =
        type->size > 0 ? survey_loop(&type->layout.one, &known) : (struct survey){0};
    sl_memo_clear(&known, NULL);

    /* The class is MPICH's. */
    if (type->true_lb < 0)
        return sl_fail(SL_ERR_IO, "the %s has the negative displacement %" PRId64, what,
                       type->true_lb);
    if (survey.goes_back)
        return sl_fail(SL_ERR_IO, "the displacements of the %s are not in rising order", what);
    if (survey.overlaps && !may_overlap)
        return sl_fail(SL_ERR_IO, "the %s overlaps itself, and the file is open for writing", what);
    *tiling = (struct sl_tiling){displacement, type, survey.runs, survey.overlaps};
    return SL_OK;
}

sl_count sl_tiling_offset(const struct sl_tiling *tiling, sl_count position)
{
    const struct sl_loop *loop = &tiling->type->layout.many;
    sl_count offset = tiling->displacement + loop->offset;
    while (loop) {
        const struct sl_loop_list *list = loop->list;
        offset += position / loop->body_bytes * loop->stride;
        position %= loop->body_bytes;
        if (!list)
            break;
        sl_count member = sl_member_at(list, position);
        offset += list->offsets[member];
        position -= list->starts[member];
        loop = list->loops ? &list->loops[member] : NULL;
    }
    return offset + position;
}

bool sl_tiling_span(const struct sl_tiling *tiling, sl_count position, sl_count bytes,
                    struct sl_file_range *span)
{
    const struct sl_datatype *type = tiling->type;
    sl_count last;
    if (type->size == 0 || __builtin_add_overflow(position, bytes, &last))
        return false;
    last--;
    __int128 base = (__int128)tiling->displacement + type->true_lb;
    __int128 from = base + (__int128)(position / type->size) * type->extent;
    __int128 to = base + (__int128)(last / type->size) * type->extent;
    __int128 first = SL_MIN(from, to), end = SL_MAX(from, to) + type->true_extent;
    if (first < 0 || end > INT64_MAX)
        return false;

    bool is_one_tile = position / type->size == last / type->size;
    if (bytes > 1 && (tiling->overlaps || (!is_one_tile && type->extent < type->true_extent)))
        *span = (struct sl_file_range){(sl_count)first, (sl_count)end};
    else
        *span = (struct sl_file_range){sl_tiling_offset(tiling, position),
                                       sl_tiling_offset(tiling, last) + 1};
    return true;
}

sl_count sl_tiling_position(const struct sl_tiling *tiling, sl_count offset)
{
    sl_count low = 0, high = INT64_MAX;
    while (low < high) {
        sl_count middle = low + (high - low) / 2;
        struct sl_file_range byte;
        if (sl_tiling_span(tiling, middle, 1, &byte) && byte.first < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

sl_count sl_tiling_runs(const struct sl_tiling *tiling, sl_count bytes)
{
    return tiling->type->dense ? 1 : bytes / (tiling->type->size / tiling->runs) + 1;
}

/* Each function that takes this returns false once the listing is over. */
struct listing {
    struct sl_file_range window;
    sl_count bytes_left;
    struct sl_pieces *pieces;
    struct sl_share share;
};

static void append(struct sl_pieces *pieces, struct sl_file_piece piece)
{
    if (pieces->count == pieces->room) {
        pieces->room = SL_MAX(2 * pieces->room, FIRST_ROOM);
        pieces->items = sl_resize(pieces->items, pieces->room, sizeof piece);
    }
    pieces->items[pieces->count++] = piece;
}

/* The runs are known to be wanted, and to lie in the window. */
static bool add_runs(struct listing *listing, sl_count offset, sl_count bytes, sl_count stride,
                     sl_count count)
{
    struct sl_pieces *pieces = listing->pieces;
    struct sl_share *share = &listing->share;
    struct sl_file_piece piece = {(uint32_t)(offset - listing->window.first), (uint32_t)bytes,
                                  (uint32_t)stride, (uint32_t)count};
    struct sl_file_piece *last = share->pieces > 0 ? &pieces->items[pieces->count - 1] : NULL;
    if (last && last->count == 1 && count == 1 && last->offset + last->bytes == piece.offset) {
        last->bytes += piece.bytes;
    } else if (pieces->count == PIECE_LIMIT) {
        return false;
    } else {
        share->first = last ? SL_MIN(share->first, piece.offset) : piece.offset;
        share->pieces++;
        share->runs += piece.count;
        append(pieces, piece);
    }
    share->end = SL_MAX(share->end, piece.offset + (piece.count - 1) * piece.stride + piece.bytes);
    share->grain |= piece.offset | piece.bytes | piece.stride;
    share->bytes += piece.bytes * piece.count;
    listing->bytes_left -= bytes * count;
    return listing->bytes_left > 0;
}

static bool list_run(struct listing *listing, sl_count offset, sl_count bytes)
{
    sl_count part = SL_MIN(SL_MIN(bytes, listing->bytes_left), listing->window.end - offset);
    return offset >= listing->window.first && part > 0 && add_runs(listing, offset, part, 0, 1) &&
           part == bytes;
}

/* Lists the bodies of a loop over a run, from body `index` on, which is at `offset`. */
static bool list_runs(struct listing *listing, const struct sl_loop *loop, sl_count offset,
                      sl_count index)
{
    sl_count bytes = loop->body_bytes, stride = loop->stride, whole = 0;
    sl_count room = listing->window.end - offset;
    if (stride >= bytes && offset >= listing->window.first && room >= bytes) {
        whole = SL_MIN(loop->count - index, listing->bytes_left / bytes);
        whole = SL_MIN(whole, (room - bytes) / stride + 1);
    }
    if (whole < 2)
        whole = 0;
    else if (stride == bytes ? !add_runs(listing, offset, whole * bytes, 0, 1)
                             : !add_runs(listing, offset, bytes, stride, whole))
        return false;
    for (sl_count i = whole; i < loop->count - index; i++)
        if (!list_run(listing, offset + i * stride, bytes))
            return false;
    return true;
}

static bool list_loop(struct listing *listing, const struct sl_loop *loop, sl_count offset,
                      sl_count skip);

static bool list_members(struct listing *listing, const struct sl_loop_list *list, sl_count offset,
                         sl_count skip)
{
    sl_count member = sl_member_at(list, skip);
    for (skip -= list->starts[member]; member < list->count; member++, skip = 0) {
        sl_count start = offset + list->offsets[member];
        if (list->loops ? !list_loop(listing, &list->loops[member], start, skip)
                        : !list_run(listing, start + skip, member_bytes(list, member) - skip))
            return false;
    }
    return true;
}

static bool list_loop(struct listing *listing, const struct sl_loop *loop, sl_count offset,
                      sl_count skip)
{
    sl_count index = skip / loop->body_bytes;
    for (skip %= loop->body_bytes; index < loop->count; index++, skip = 0) {
        sl_count start = offset + index * loop->stride;
        if (!loop->list && skip == 0)
            return list_runs(listing, loop, start, index);
        if (loop->list ? !list_members(listing, loop->list, start, skip)
                       : !list_run(listing, start + skip, loop->body_bytes - skip))
            return false;
    }
    return true;
}

struct sl_share sl_tiling_list(const struct sl_tiling *tiling, sl_count position, sl_count bytes,
                               struct sl_file_range window, struct sl_pieces *pieces)
{
    struct listing listing = {window, SL_MIN(bytes, SL_WINDOW_LIMIT), pieces, {0}};
    struct sl_loop tiles = tiling->type->layout.many;
    tiles.count = INT64_MAX;
    list_loop(&listing, &tiles, tiling->displacement + tiles.offset, position);
    return listing.share;
}
