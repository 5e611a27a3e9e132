#include "mpi/datatype/type_map.h"

#include "base/memory.h"
#include "support/random.h"
#include "support/unit.h"

#include <stdlib.h>

enum { MAX_BLOCKS = 24, MAX_ENTRIES = 3000 };

enum constructor {
    CONTIGUOUS,
    VECTOR,
    HVECTOR,
    INDEXED,
    HINDEXED,
    INDEXED_BLOCK,
    HINDEXED_BLOCK,
    STRUCT,
    RESIZED,
    DUP,
    CONSTRUCTORS
};

static int between(uint64_t *seed, int least, int most)
{
    return least + random_below(seed, most - least + 1);
}

static void add_entry(struct mapped_type *map, struct entry entry)
{
    if ((map->entry_count & (map->entry_count - 1)) == 0)
        map->entries = sl_resize(map->entries, 2 * (size_t)map->entry_count, sizeof entry);
    map->entries[map->entry_count++] = entry;
}

static void add_block(struct mapped_type *map, const struct mapped_type *old, sl_count displacement,
                      sl_count length)
{
    for (sl_count i = 0; i < length; i++) {
        for (int e = 0; e < old->entry_count; e++) {
            struct entry entry = old->entries[e];
            entry.displacement += displacement + i * (old->ub - old->lb);
            add_entry(map, entry);
        }
    }
}

/* The ends of the entries whose kinds are in the set. Leaves them alone if there are none. */
static bool find_ends(const struct mapped_type *map, unsigned kinds, sl_count *low, sl_count *high)
{
    bool any = false;
    for (int e = 0; e < map->entry_count; e++) {
        struct entry entry = map->entries[e];
        if (!(kinds >> entry.kind & 1))
            continue;
        *low = any ? SL_MIN(*low, entry.displacement) : entry.displacement;
        *high = any ? SL_MAX(*high, entry.displacement + entry.bytes)
                    : entry.displacement + entry.bytes;
        any = true;
    }
    return any;
}

static void work_out_bounds(struct mapped_type *map)
{
    int alignment = 1;
    for (int e = 0; e < map->entry_count; e++) {
        map->size += map->entries[e].bytes;
        alignment = SL_MAX(alignment, map->entries[e].bytes);
    }
    sl_count ignored = 0;
    find_ends(map, 1U << DATA, &map->true_lb, &map->true_ub);
    find_ends(map, ~0U, &map->lb, &map->ub);
    find_ends(map, 1U << LB_MARKER, &map->lb, &ignored);
    if (!find_ends(map, 1U << UB_MARKER, &ignored, &map->ub) && (map->ub - map->lb) % alignment) {
        map->ub += alignment - (map->ub - map->lb) % alignment;
        add_entry(map, (struct entry){PADDING, map->ub, 0});
    }
}

static struct mapped_type random_predefined(uint64_t *seed)
{
    static const struct {
        enum sl_predefined_type index;
        struct entry entries[2];
    } choices[] = {
        {SL_TYPE_CHAR, {{DATA, 0, 1}}},
        {SL_TYPE_SHORT, {{DATA, 0, 2}}},
        {SL_TYPE_INT, {{DATA, 0, 4}}},
        {SL_TYPE_FLOAT, {{DATA, 0, 4}}},
        {SL_TYPE_DOUBLE, {{DATA, 0, 8}}},
        {SL_TYPE_INTEGER16, {{DATA, 0, 16}}},
        {SL_TYPE_2INT, {{DATA, 0, 4}, {DATA, 4, 4}}},
        {SL_TYPE_SHORT_INT, {{DATA, 0, 2}, {DATA, 4, 4}}},
        {SL_TYPE_DOUBLE_INT, {{DATA, 0, 8}, {DATA, 8, 4}}},
        {SL_TYPE_LONG_DOUBLE_INT, {{DATA, 0, 16}, {DATA, 16, 4}}},
        {SL_TYPE_LB, {{LB_MARKER, 0, 0}}},
        {SL_TYPE_UB, {{UB_MARKER, 0, 0}}},
    };
    /* The markers come last, and are mostly left out: they hold no data. */
    int pick = random_below(seed, (int)SL_COUNT_OF(choices) - (random_below(seed, 3) ? 2 : 0));
    struct mapped_type map = {.type = &sl_predefined_datatypes[choices[pick].index]};
    add_entry(&map, choices[pick].entries[0]);
    if (choices[pick].entries[1].bytes > 0)
        add_entry(&map, choices[pick].entries[1]);
    return map;
}

/* A length that is now and then zero, and keeps the map of `count` such blocks small. */
static sl_count random_length(uint64_t *seed, const struct mapped_type *old, sl_count count)
{
    sl_count room = MAX_ENTRIES / SL_MAX(old->entry_count * count, 1);
    int length = random_below(seed, 12) == 0 ? 0 : between(seed, 1, random_below(seed, 4) ? 2 : 11);
    return SL_MIN(length, SL_MAX(room, 1));
}

/* Where a block goes, in units: often right after the one before, which `end` ends, so that runs
 * merge, and seldom so that they overlap. */
static sl_count random_place(uint64_t *seed, sl_count end)
{
    int way = random_below(seed, 16);
    return way < 5 ? end : way < 15 ? end + between(seed, 1, 3) : between(seed, -60, 0);
}

static void make_strided(uint64_t *seed, enum constructor constructor,
                         const struct mapped_type *old, sl_count count, struct mapped_type *map)
{
    sl_count extent = old->ub - old->lb, unit = constructor == HVECTOR ? 1 : extent;
    sl_count length = constructor == CONTIGUOUS ? 1 : random_length(seed, old, count);
    sl_count stride = random_place(seed, constructor == HVECTOR ? length * extent : length);
    stride = constructor == CONTIGUOUS ? 1 : random_below(seed, 5) ? stride : -stride;
    for (sl_count i = 0; i < count; i++)
        add_block(map, old, i * stride * unit, length);
    sl_status status = constructor == CONTIGUOUS ? sl_type_contiguous(count, old->type, &map->type)
                       : constructor == VECTOR
                           ? sl_type_vector(count, length, stride, old->type, &map->type)
                           : sl_type_create_hvector(count, length, stride, old->type, &map->type);
    assert_int_equal(status, SL_OK);
}

static void make_indexed(uint64_t *seed, enum constructor constructor,
                         const struct mapped_type *old, sl_count count, struct mapped_type *map)
{
    bool in_bytes = constructor == HINDEXED || constructor == HINDEXED_BLOCK;
    bool one_length = constructor == INDEXED_BLOCK || constructor == HINDEXED_BLOCK;
    sl_count extent = old->ub - old->lb, end = 0, length = random_length(seed, old, count);
    sl_count lengths[MAX_BLOCKS] = {0}, places[MAX_BLOCKS] = {0};
    for (sl_count i = 0; i < count; i++) {
        lengths[i] = one_length ? length : random_length(seed, old, count);
        places[i] = random_place(seed, end);
        end = places[i] + lengths[i] * (in_bytes ? extent : 1);
        add_block(map, old, places[i] * (in_bytes ? 1 : extent), lengths[i]);
    }
    sl_status status =
        one_length ? (in_bytes ? sl_type_create_hindexed_block : sl_type_create_indexed_block)(
                         count, length, places, old->type, &map->type)
                   : (in_bytes ? sl_type_create_hindexed : sl_type_indexed)(count, lengths, places,
                                                                            old->type, &map->type);
    assert_int_equal(status, SL_OK);
}

static void make_struct(uint64_t *seed, int depth, struct mapped_type *map)
{
    int count = random_below(seed, depth == 1 ? 12 : 4);
    struct mapped_type members[MAX_BLOCKS];
    struct sl_datatype *types[MAX_BLOCKS] = {0};
    sl_count lengths[MAX_BLOCKS] = {0}, places[MAX_BLOCKS] = {0}, end = 0;
    for (int i = 0; i < count; i++) {
        members[i] = random_type(seed, random_below(seed, depth));
        types[i] = members[i].type;
        lengths[i] = random_length(seed, &members[i], count);
        places[i] = random_place(seed, end);
        end = places[i] + lengths[i] * (members[i].ub - members[i].lb);
        add_block(map, &members[i], places[i], lengths[i]);
    }
    assert_int_equal(sl_type_create_struct(count, lengths, places, types, &map->type), SL_OK);
    for (int i = 0; i < count; i++)
        free_mapped_type(&members[i]);
}

static void make_resized(uint64_t *seed, const struct mapped_type *old, struct mapped_type *map)
{
    sl_count lb = between(seed, -8, 8), extent = random_place(seed, old->true_ub - old->true_lb);
    for (int e = 0; e < old->entry_count; e++)
        if (old->entries[e].kind == DATA)
            add_entry(map, old->entries[e]);
    add_entry(map, (struct entry){LB_MARKER, lb, 0});
    add_entry(map, (struct entry){UB_MARKER, lb + extent, 0});
    assert_int_equal(sl_type_create_resized(old->type, lb, extent, &map->type), SL_OK);
}

static void make_from_one(uint64_t *seed, enum constructor constructor, int depth,
                          struct mapped_type *map)
{
    struct mapped_type old = random_type(seed, depth - 1);
    int most = random_below(seed, 3) ? 4 : MAX_BLOCKS;
    most = SL_MAX(SL_MIN(most, MAX_ENTRIES / (old.entry_count + 1)), 1);
    sl_count count = random_below(seed, 20) == 0 ? 0 : between(seed, 1, most);
    if (constructor <= HVECTOR) {
        make_strided(seed, constructor, &old, count, map);
    } else if (constructor <= HINDEXED_BLOCK) {
        make_indexed(seed, constructor, &old, count, map);
    } else if (constructor == RESIZED) {
        make_resized(seed, &old, map);
    } else {
        add_block(map, &old, 0, 1);
        assert_int_equal(sl_type_dup(old.type, &map->type), SL_OK);
    }
    free_mapped_type(&old);
}

struct mapped_type random_type(uint64_t *seed, int depth)
{
    struct mapped_type map = {0};
    enum constructor constructor = random_below(seed, CONSTRUCTORS);
    if (depth == 0)
        map = random_predefined(seed);
    else if (constructor == STRUCT)
        make_struct(seed, depth, &map);
    else
        make_from_one(seed, constructor, depth, &map);
    work_out_bounds(&map);
    return map;
}

void free_mapped_type(struct mapped_type *mapped)
{
    sl_datatype_release(mapped->type);
    free(mapped->entries);
}
