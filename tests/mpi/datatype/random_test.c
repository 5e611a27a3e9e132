/* Random nested datatypes against their type maps. */
#include "base/memory.h"
#include "mpi/datatype/type_map.h"
#include "support/random.h"
#include "support/unit.h"

#include <stdlib.h>
#include <string.h>

enum { TYPES = 3000, MAX_DEPTH = 4, MAX_SPAN = 256 * SL_KIB, MAX_BYTES = 8 * SL_KIB };

/* Some elements in memory of their exact span, so that a sanitizer sees any stray access. */
struct elements {
    sl_count bytes, span;
    unsigned char *memory;
    char *buffer;     /* The address that MPI is given. */
    sl_count *places; /* Where in `memory` each packed byte is. */
};

static void for_random_types(uint64_t seed, void (*check)(uint64_t *, const struct mapped_type *))
{
    for (int i = 0; i < TYPES; i++) {
        struct mapped_type map = random_type(&seed, random_below(&seed, MAX_DEPTH + 1));
        check(&seed, &map);
        free_mapped_type(&map);
    }
    for (uint32_t made = 0; made < sl_datatypes.made_count; made++)
        assert_null(sl_table_find(&sl_datatypes, SL_TABLE_CHUNK + made));
}

static sl_count *places_of(const struct mapped_type *map, sl_count count)
{
    sl_count *places = sl_alloc_zeroed((size_t)(count * map->size), sizeof *places), *next = places;
    for (sl_count i = 0; i < count; i++)
        for (int e = 0; e < map->entry_count; e++)
            for (int byte = 0; byte < map->entries[e].bytes; byte++)
                *next++ = i * (map->ub - map->lb) + map->entries[e].displacement + byte;
    return places;
}

static unsigned char *random_bytes(uint64_t *seed, sl_count bytes)
{
    unsigned char *memory = sl_alloc((size_t)bytes);
    for (sl_count done = 0; done < bytes; done += 8) {
        uint64_t word = random_next(seed);
        memcpy(memory + done, &word, (size_t)SL_MIN(8, bytes - done));
    }
    return memory;
}

/* Returns false for a type that is empty or too sparse to allocate. Checks the span on the way. */
static bool make_elements(uint64_t *seed, const struct mapped_type *map, struct elements *elements)
{
    if (map->size == 0)
        return false;
    sl_count count = 1 + random_below(seed, random_below(seed, 2) ? 3 : 80), lowest, span;
    count = SL_MIN(count, 1 + MAX_BYTES / map->size);
    sl_datatype_span(map->type, count, &lowest, &span);
    if (span > MAX_SPAN)
        return false;

    *elements = (struct elements){.bytes = count * map->size,
                                  .span = span,
                                  .memory = random_bytes(seed, span),
                                  .places = places_of(map, count)};
    elements->buffer = sl_displace(elements->memory, -lowest);
    sl_count least = INT64_MAX, most = INT64_MIN;
    for (sl_count i = 0; i < elements->bytes; i++) {
        elements->places[i] -= lowest;
        least = SL_MIN(least, elements->places[i]);
        most = SL_MAX(most, elements->places[i]);
    }
    assert_int_equal(least, 0);
    assert_int_equal(most, span - 1);
    return true;
}

static void free_elements(struct elements *elements)
{
    free(elements->memory);
    free(elements->places);
}

static sl_count random_piece(uint64_t *seed, sl_count left)
{
    sl_count piece = 1 + random_below(seed, 8 << random_below(seed, 12));
    return SL_MIN(piece, left);
}

static void check_bounds(uint64_t *seed, const struct mapped_type *map)
{
    (void)seed;
    sl_count size, lb, extent;
    assert_int_equal(sl_type_size(map->type, &size), SL_OK);
    assert_int_equal(size, map->size);
    assert_int_equal(sl_type_get_extent(map->type, &lb, &extent), SL_OK);
    assert_int_equal(lb, map->lb);
    assert_int_equal(extent, map->ub - map->lb);
    assert_int_equal(sl_type_get_true_extent(map->type, &lb, &extent), SL_OK);
    assert_int_equal(lb, map->true_lb);
    assert_int_equal(extent, map->true_ub - map->true_lb);

    sl_count *places = places_of(map, 2);
    bool dense = true;
    for (sl_count i = 0; i < 2 * size; i++)
        dense &= places[i] == map->true_lb + i;
    assert_int_equal(map->type->dense, dense);
    free(places);
}

static void check_pack(uint64_t *seed, const struct mapped_type *map)
{
    struct elements elements;
    if (!make_elements(seed, map, &elements))
        return;
    for (sl_count done = 0, piece; done < elements.bytes; done += piece) {
        piece = random_piece(seed, elements.bytes - done);
        unsigned char *packed = random_bytes(seed, piece);
        sl_datatype_pack(map->type, elements.buffer, done, packed, piece);
        for (sl_count i = 0; i < piece; i++)
            if (packed[i] != elements.memory[elements.places[done + i]])
                fail_msg("packed byte %ld is wrong", (long)(done + i));
        free(packed);
    }
    free_elements(&elements);
}

/* What the memory holds once `packed` is unpacked; NULL if entries overlap, as they may not then.
 */
static unsigned char *after_unpacking(const struct elements *elements, const unsigned char *packed)
{
    size_t span = (size_t)elements->span;
    unsigned char *memory = memcpy(sl_alloc(span), elements->memory, span);
    bool *written = sl_alloc_zeroed(span, sizeof *written), overlap = false;
    for (sl_count i = 0; i < elements->bytes; i++) {
        overlap |= written[elements->places[i]];
        written[elements->places[i]] = true;
        memory[elements->places[i]] = packed[i];
    }
    free(written);
    if (!overlap)
        return memory;
    free(memory);
    return NULL;
}

static void check_unpack(uint64_t *seed, const struct mapped_type *map)
{
    struct elements elements;
    if (!make_elements(seed, map, &elements))
        return;
    unsigned char *packed = random_bytes(seed, elements.bytes);
    unsigned char *wanted = after_unpacking(&elements, packed);
    if (wanted) {
        /* Last piece first, so that writing past the end of a piece would show. */
        for (sl_count left = elements.bytes; left > 0;) {
            sl_count piece = random_piece(seed, left);
            left -= piece;
            sl_datatype_unpack(map->type, elements.buffer, left, packed + left, piece);
        }
        assert_int_equal(memcmp(elements.memory, wanted, (size_t)elements.span), 0);
    }
    free(wanted);
    free(packed);
    free_elements(&elements);
}

static void check_copy_between(uint64_t *seed, const struct mapped_type *from_map,
                               const struct elements *from, const struct mapped_type *to_map)
{
    struct elements to;
    if (!make_elements(seed, to_map, &to))
        return;
    to.bytes = SL_MIN(to.bytes, from->bytes);
    unsigned char *packed = sl_alloc((size_t)to.bytes);
    for (sl_count i = 0; i < to.bytes; i++)
        packed[i] = from->memory[from->places[i]];
    unsigned char *wanted = after_unpacking(&to, packed);
    if (wanted) {
        sl_datatype_copy(from_map->type, from->buffer, to_map->type, to.buffer, to.bytes);
        assert_int_equal(memcmp(to.memory, wanted, (size_t)to.span), 0);
    }
    free(wanted);
    free(packed);
    free_elements(&to);
}

static void check_copy(uint64_t *seed, const struct mapped_type *map)
{
    struct elements from;
    if (!make_elements(seed, map, &from))
        return;
    struct mapped_type other = random_type(seed, random_below(seed, 3));
    check_copy_between(seed, map, &from, random_below(seed, 2) ? map : &other);
    free_mapped_type(&other);
    free_elements(&from);
}

static void check_counts_at(const struct mapped_type *map, sl_count bytes, sl_count basic_elements)
{
    struct sl_outcome outcome = {.bytes = bytes}, set = {0};
    sl_count count;
    assert_int_equal(sl_get_elements(&outcome, map->type, &count), SL_OK);
    assert_int_equal(count, basic_elements);
    assert_int_equal(sl_get_count(&outcome, map->type, &count), SL_OK);
    assert_int_equal(count, bytes % map->size ? SL_UNDEFINED : bytes / map->size);
    if (basic_elements != SL_UNDEFINED) {
        assert_int_equal(sl_status_set_elements(&set, map->type, basic_elements), SL_OK);
        assert_int_equal(set.bytes, bytes);
    }
}

static void check_counts(uint64_t *seed, const struct mapped_type *map)
{
    sl_count bytes = 0, basic_elements = 0;
    for (int e = 0; e < 2 * map->entry_count; e++) {
        struct entry entry = map->entries[e % map->entry_count];
        if (entry.kind != DATA)
            continue;
        if (random_below(seed, map->entry_count) < 20) {
            check_counts_at(map, bytes, basic_elements);
            if (entry.bytes > 1)
                check_counts_at(map, bytes + 1, SL_UNDEFINED);
        }
        bytes += entry.bytes;
        basic_elements++;
    }
}

UNIT_TEST(sizes_and_bounds_are_those_of_the_map)
{
    for_random_types(1, check_bounds);
}

UNIT_TEST(packing_in_pieces_follows_the_map)
{
    for_random_types(2, check_pack);
}

UNIT_TEST(unpacking_in_pieces_leaves_the_gaps_alone)
{
    for_random_types(3, check_unpack);
}

UNIT_TEST(copying_follows_both_maps)
{
    for_random_types(4, check_copy);
}

UNIT_TEST(counts_of_elements_follow_the_map)
{
    for_random_types(5, check_counts);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sizes_and_bounds_are_those_of_the_map),
        cmocka_unit_test(packing_in_pieces_follows_the_map),
        cmocka_unit_test(unpacking_in_pieces_leaves_the_gaps_alone),
        cmocka_unit_test(copying_follows_both_maps),
        cmocka_unit_test(counts_of_elements_follow_the_map),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
