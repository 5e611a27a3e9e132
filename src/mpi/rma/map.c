/* Offsets are summed without sign, and so wrap: only the checked result means anything. */
#include "mpi/rma/map.h"

#include "base/copy.h"

enum { DIGIT_BITS = 7, MORE_DIGITS = 1 << DIGIT_BITS, LONGEST_RECORD = 4 * 10 };

struct runs {
    uint64_t offset;
    sl_count bytes, count, stride;
};

struct writer {
    unsigned char *next, *limit; /* No record begins past the limit. */
    uint64_t last_offset;
    sl_count covered_bytes;
};

static uint64_t zigzag(uint64_t value)
{
    return value << 1 ^ -(value >> 63);
}

static uint64_t unzigzag(uint64_t value)
{
    return value >> 1 ^ -(value & 1);
}

static void write_number(struct writer *writer, uint64_t value)
{
    for (; value >= MORE_DIGITS; value >>= DIGIT_BITS)
        *writer->next++ = (unsigned char)(value | MORE_DIGITS);
    *writer->next++ = (unsigned char)value;
}

/* This and the two below return false when the map is full. */
static bool write_runs(struct writer *writer, struct runs runs)
{
    if (writer->next > writer->limit)
        return false;
    write_number(writer, zigzag(runs.offset - writer->last_offset));
    write_number(writer, (uint64_t)runs.bytes << 1 | (runs.count > 1));
    if (runs.count > 1) {
        write_number(writer, (uint64_t)runs.count);
        write_number(writer, zigzag((uint64_t)runs.stride));
    }
    writer->last_offset = runs.offset;
    writer->covered_bytes += runs.count * runs.bytes;
    return true;
}

static bool write_loop(struct writer *writer, const struct sl_loop *loop, uint64_t offset,
                       sl_count skip, sl_count bytes);

static bool write_list(struct writer *writer, const struct sl_loop_list *list, uint64_t offset,
                       sl_count skip, sl_count bytes)
{
    sl_count member = sl_member_at(list, skip);
    for (skip -= list->starts[member]; bytes > 0; member++, skip = 0) {
        sl_count part = SL_MIN(bytes, list->starts[member + 1] - list->starts[member] - skip);
        uint64_t start = offset + (uint64_t)list->offsets[member];
        if (list->loops ? !write_loop(writer, &list->loops[member], start, skip, part)
                        : !write_runs(writer, (struct runs){start + (uint64_t)skip, part, 1, 0}))
            return false;
        bytes -= part;
    }
    return true;
}

static bool write_loop(struct writer *writer, const struct sl_loop *loop, uint64_t offset,
                       sl_count skip, sl_count bytes)
{
    offset += (uint64_t)(skip / loop->body_bytes) * (uint64_t)loop->stride;
    for (skip %= loop->body_bytes; bytes > 0; skip = 0) {
        sl_count part = SL_MIN(bytes, loop->body_bytes - skip);
        sl_count count = !loop->list && part == loop->body_bytes ? bytes / part : 1;
        struct runs runs = {offset + (uint64_t)skip, part, count, loop->stride};
        if (loop->list ? !write_list(writer, loop->list, offset, skip, part)
                       : !write_runs(writer, runs))
            return false;
        offset += (uint64_t)count * (uint64_t)loop->stride;
        bytes -= count * part;
    }
    return true;
}

static struct writer write_up_to(const struct sl_loop *loop, sl_count skip, sl_count bytes,
                                 unsigned char *code, size_t limit)
{
    struct writer writer = {.next = code, .limit = code + limit};
    write_loop(&writer, loop, (uint64_t)loop->offset, skip, bytes);
    return writer;
}

size_t sl_map_write(const struct sl_datatype *type, sl_count skip, sl_count *bytes,
                    const struct sl_datatype *whole, unsigned char *code, size_t room)
{
    const struct sl_layout *layout = &type->layout;
    const struct sl_loop *loop = skip + *bytes <= type->size ? &layout->one : &layout->many;
    struct writer writer = write_up_to(loop, skip, *bytes, code, room - (size_t)2 * LONGEST_RECORD);
    *bytes = writer.covered_bytes - writer.covered_bytes % whole->size;
    /* Cutting the last record short may make two of it. */
    if (*bytes < writer.covered_bytes)
        writer = write_up_to(loop, skip, *bytes, code, room - LONGEST_RECORD);
    return (size_t)(writer.next - code);
}

struct reader {
    const unsigned char *next, *end;
    struct runs runs;
};

static struct reader reader_of(const struct sl_map *map)
{
    return (struct reader){
        map->code, map->code + map->code_bytes, {(uint64_t)map->offset, 0, 0, 0}};
}

SL_INLINE bool read_number(struct reader *reader, uint64_t *value)
{
    *value = 0;
    for (int shift = 0; reader->next < reader->end && shift < 64; shift += DIGIT_BITS) {
        uint64_t digit = *reader->next++;
        *value |= digit % MORE_DIGITS << shift;
        if (digit < MORE_DIGITS)
            return true;
    }
    return false;
}

/* Returns false if no whole record is left. */
SL_INLINE bool read_runs(struct reader *reader)
{
    uint64_t step, length, count = 1, stride = 0;
    if (!read_number(reader, &step) || !read_number(reader, &length) ||
        (length & 1 && (!read_number(reader, &count) || !read_number(reader, &stride))))
        return false;
    reader->runs = (struct runs){reader->runs.offset + unzigzag(step), (sl_count)(length >> 1),
                                 (sl_count)count, (sl_count)unzigzag(stride)};
    return true;
}

static bool are_held(const struct runs *runs, bool (*holds)(const void *, sl_count, sl_count),
                     const void *memory)
{
    sl_count first = (sl_count)runs->offset, reach, last, span;
    if (__builtin_mul_overflow(runs->count - 1, runs->stride, &reach) ||
        __builtin_add_overflow(first, reach, &last) || first < 0 || last < 0)
        return false;
    if (!__builtin_add_overflow(SL_MAX(reach, -reach), runs->bytes, &span) &&
        holds(memory, SL_MIN(first, last), span))
        return true;
    /* The gaps need not be held. */
    for (sl_count i = 0; i < runs->count; i++)
        if (!holds(memory, first + i * runs->stride, runs->bytes))
            return false;
    return true;
}

bool sl_map_check(const struct sl_map *map, bool (*holds)(const void *, sl_count, sl_count),
                  const void *memory)
{
    sl_count left = map->bytes, bytes;
    for (struct reader reader = reader_of(map); reader.next < reader.end; left -= bytes) {
        const struct runs *runs = &reader.runs;
        if (!read_runs(&reader) || runs->bytes == 0 || runs->count <= 0 ||
            __builtin_mul_overflow(runs->count, runs->bytes, &bytes) || bytes > left ||
            !are_held(runs, holds, memory))
            return false;
    }
    return left == 0;
}

void sl_map_move(const struct sl_map *map, void *base, char *packed, enum sl_direction direction)
{
    for (struct reader reader = reader_of(map); read_runs(&reader);) {
        struct runs runs = reader.runs;
        char *user = sl_displace(base, (sl_count)runs.offset);
        if (runs.count == 1)
            sl_copy(direction == SL_PACK ? packed : user, direction == SL_PACK ? user : packed,
                    (size_t)runs.bytes);
        else if (direction == SL_PACK)
            sl_move_strided(packed, runs.bytes, user, runs.stride, runs.bytes, runs.count);
        else
            sl_move_strided(user, runs.stride, packed, runs.bytes, runs.bytes, runs.count);
        packed += runs.count * runs.bytes;
    }
}
