/* Packing and unpacking: a walk over a layout that can start and stop at any byte.
 *
 * Every level of the walk moves the end of one body or member, then whole ones, then the start of
 * another. Finding the start takes a division in a loop and a binary search in a list. */
#include "base/copy.h"
#include "mpi/datatype/datatype.h"
#include "mpi/datatype/move.h"

#include <stdlib.h>

enum {
    TILE_BYTES = 4 * SL_KIB, /* Passed over once for each member, so it must stay in cache. */
    LEAST_TILE_BODIES = 16,
    BOUNCE_BYTES = 8 * SL_KIB
};

/* The packed side of a walk, which only goes forward. */
struct cursor {
    char *packed;
    enum sl_direction direction;
};

static void walk_loop(const struct sl_loop *loop, char *user, sl_count skip, sl_count bytes,
                      struct cursor *cursor);

static void move_run(char *user, sl_count bytes, struct cursor *cursor)
{
    if (cursor->direction == SL_PACK)
        sl_copy(cursor->packed, user, (size_t)bytes);
    else
        sl_copy(user, cursor->packed, (size_t)bytes);
    cursor->packed += bytes;
}

/* Moves the same run of each of `count` bodies of a loop. It is `start` packed bytes into each. */
static void move_column(const struct sl_loop *loop, char *user, sl_count start, sl_count bytes,
                        sl_count count, const struct cursor *cursor)
{
    char *packed = cursor->packed + start;
    if (cursor->direction == SL_PACK)
        sl_move_strided(packed, loop->body_bytes, user, loop->stride, bytes, count);
    else
        sl_move_strided(user, loop->stride, packed, loop->body_bytes, bytes, count);
}

sl_count sl_member_at(const struct sl_loop_list *list, sl_count position)
{
    if (position == 0)
        return 0;
    if (position == list->starts[list->count])
        return list->count;
    sl_count low = 0, high = list->count;
    while (high - low > 1) {
        sl_count middle = low + (high - low) / 2;
        if (list->starts[middle] <= position)
            low = middle;
        else
            high = middle;
    }
    return low;
}

static void walk_member(const struct sl_loop_list *list, sl_count member, char *user, sl_count skip,
                        sl_count bytes, struct cursor *cursor)
{
    user = sl_displace(user, list->offsets[member]);
    if (list->loops)
        walk_loop(&list->loops[member], user, skip, bytes, cursor);
    else
        move_run(user + skip, bytes, cursor);
}

static void walk_list(const struct sl_loop_list *list, char *user, sl_count skip, sl_count bytes,
                      struct cursor *cursor)
{
    const sl_count *starts = list->starts;
    sl_count stop = skip + bytes;
    sl_count first = sl_member_at(list, skip), end = sl_member_at(list, stop);
    if (skip > starts[first]) {
        sl_count part = SL_MIN(stop, starts[first + 1]) - skip;
        walk_member(list, first, user, skip - starts[first], part, cursor);
        if (first++ == end)
            return;
    }
    if (list->loops) {
        for (sl_count i = first; i < end; i++)
            walk_member(list, i, user, 0, starts[i + 1] - starts[i], cursor);
    } else {
        sl_move_listed(list, first, end, user, cursor->packed, cursor->direction);
        cursor->packed += starts[end] - starts[first];
    }
    if (stop > starts[end])
        walk_member(list, end, user, 0, stop - starts[end], cursor);
}

static void walk_body(const struct sl_loop *loop, char *user, sl_count skip, sl_count bytes,
                      struct cursor *cursor)
{
    if (loop->list)
        walk_list(loop->list, user, skip, bytes, cursor);
    else
        move_run(user + skip, bytes, cursor);
}

/* Moves bodies that are short lists of runs, such as structures, at the pace of strided runs. */
static void move_tiles(const struct sl_loop *loop, char *user, sl_count count,
                       struct cursor *cursor)
{
    const struct sl_loop_list *list = loop->list;
    sl_count pitch = SL_MAX(labs(loop->stride), loop->body_bytes);
    sl_count tile_bodies = SL_ROUND_UP(TILE_BYTES / pitch + 1, LEAST_TILE_BODIES);
    for (sl_count done = 0; done < count; done += tile_bodies) {
        sl_count bodies = SL_MIN(count - done, tile_bodies);
        char *tile = sl_displace(user, done * loop->stride);
        for (sl_count i = 0; i < list->count; i++)
            move_column(loop, sl_displace(tile, list->offsets[i]), list->starts[i],
                        list->starts[i + 1] - list->starts[i], bodies, cursor);
        cursor->packed += bodies * loop->body_bytes;
    }
}

static void walk_whole_bodies(const struct sl_loop *loop, char *user, sl_count count,
                              struct cursor *cursor)
{
    const struct sl_loop_list *list = loop->list;
    if (!list) {
        move_column(loop, user, 0, loop->body_bytes, count, cursor);
        cursor->packed += count * loop->body_bytes;
    } else if (!list->loops && list->count <= SL_SHORT_LIST && count >= 4) {
        move_tiles(loop, user, count, cursor);
    } else {
        for (sl_count i = 0; i < count; i++)
            walk_list(list, sl_displace(user, i * loop->stride), 0, loop->body_bytes, cursor);
    }
}

/* `user` is the loop's first byte. The count is ignored, for `bytes` says where to stop. */
static void walk_loop(const struct sl_loop *loop, char *user, sl_count skip, sl_count bytes,
                      struct cursor *cursor)
{
    if (skip > 0) {
        user = sl_displace(user, skip / loop->body_bytes * loop->stride);
        skip %= loop->body_bytes;
    }
    if (skip > 0) {
        sl_count part = SL_MIN(bytes, loop->body_bytes - skip);
        walk_body(loop, user, skip, part, cursor);
        user = sl_displace(user, loop->stride);
        bytes -= part;
    }
    sl_count whole = bytes / loop->body_bytes, rest = bytes % loop->body_bytes;
    if (whole > 0)
        walk_whole_bodies(loop, user, whole, cursor);
    if (rest > 0)
        walk_body(loop, sl_displace(user, whole * loop->stride), 0, rest, cursor);
}

static SL_NOINLINE void walk(const struct sl_datatype *type, const void *buffer, sl_count offset,
                             sl_count bytes, struct cursor cursor)
{
    const struct sl_layout *layout = &type->layout;
    const struct sl_loop *loop = offset + bytes <= type->size ? &layout->one : &layout->many;
    walk_loop(loop, sl_displace(buffer, loop->offset), offset, bytes, &cursor);
}

void sl_datatype_pack(const struct sl_datatype *type, const void *buffer, sl_count offset,
                      void *packed, sl_count bytes)
{
    if (bytes == 0)
        return;
    if (type->dense)
        sl_copy(packed, sl_displace(buffer, type->true_lb + offset), (size_t)bytes);
    else
        walk(type, buffer, offset, bytes, (struct cursor){packed, SL_PACK});
}

void sl_datatype_unpack(const struct sl_datatype *type, void *buffer, sl_count offset,
                        const void *packed, sl_count bytes)
{
    if (bytes == 0)
        return;
    if (type->dense)
        sl_copy(sl_displace(buffer, type->true_lb + offset), packed, (size_t)bytes);
    else
        walk(type, buffer, offset, bytes, (struct cursor){(char *)packed, SL_UNPACK});
}

static SL_NOINLINE void bounce(const struct sl_datatype *from_type, const void *from,
                               const struct sl_datatype *to_type, void *to, sl_count bytes)
{
    char packed[BOUNCE_BYTES];
    for (sl_count done = 0; done < bytes; done += BOUNCE_BYTES) {
        sl_count part = SL_MIN(bytes - done, BOUNCE_BYTES);
        sl_datatype_pack(from_type, from, done, packed, part);
        sl_datatype_unpack(to_type, to, done, packed, part);
    }
}

void sl_datatype_copy(const struct sl_datatype *from_type, const void *from,
                      const struct sl_datatype *to_type, void *to, sl_count bytes)
{
    if (from_type->dense)
        sl_datatype_unpack(to_type, to, 0, sl_displace(from, from_type->true_lb), bytes);
    else if (to_type->dense)
        sl_datatype_pack(from_type, from, 0, sl_displace(to, to_type->true_lb), bytes);
    else
        bounce(from_type, from, to_type, to, bytes);
}
