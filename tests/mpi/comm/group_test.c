/* Groups, against plain lists of peers. */
#include "base/memory.h"
#include "mpi/comm/group.h"
#include "support/random.h"
#include "support/unit.h"

#include <limits.h>
#include <string.h>

enum { WORLD_SIZE = 40, OWN_PEER = 7, POOL_SIZE = 8 };

struct list {
    int items[WORLD_SIZE];
    int count;
};

/* A group, and the peers that it should hold. */
struct sample {
    struct sl_group *group;
    struct list peers;
};

static uint64_t seed = 1;

static int position(const struct list *list, int item)
{
    for (int i = 0; i < list->count; i++)
        if (list->items[i] == item)
            return i;
    return SL_UNDEFINED;
}

static void append_those(struct list *to, const struct list *from, bool inside,
                         const struct list *other)
{
    for (int i = 0; i < from->count; i++)
        if ((position(other, from->items[i]) != SL_UNDEFINED) == inside)
            to->items[to->count++] = from->items[i];
}

static struct sample new_world(void)
{
    struct sample world = {.group = sl_group_of_span(0, WORLD_SIZE, OWN_PEER)};
    for (int peer = 0; peer < WORLD_SIZE; peer++)
        world.peers.items[world.peers.count++] = peer;
    return world;
}

static struct sample combine(const struct sample *first, const struct sample *second)
{
    struct sample result = {0};
    int kind = random_below(&seed, 3);
    if (kind == 0) {
        result.peers = first->peers;
        append_those(&result.peers, &second->peers, false, &first->peers);
        assert_int_equal(sl_group_union(first->group, second->group, &result.group), SL_OK);
    } else {
        append_those(&result.peers, &first->peers, kind == 1, &second->peers);
        assert_int_equal((kind == 1 ? sl_group_intersection : sl_group_difference)(
                             first->group, second->group, &result.group),
                         SL_OK);
    }
    return result;
}

static struct list peers_left(const struct sample *from, const struct list *ranks, bool includes)
{
    struct list named = {.count = ranks->count}, others = {0};
    for (int i = 0; i < ranks->count; i++)
        named.items[i] = from->peers.items[ranks->items[i]];
    append_those(&others, &from->peers, false, &named);
    return includes ? named : others;
}

static struct sample pick_ranks(const struct sample *from, bool includes)
{
    struct list ranks = {0};
    for (int draws = random_below(&seed, 3 * from->peers.count + 1); draws > 0; draws--) {
        int rank = random_below(&seed, from->peers.count);
        if (position(&ranks, rank) == SL_UNDEFINED)
            ranks.items[ranks.count++] = rank;
    }
    struct sample result = {.peers = peers_left(from, &ranks, includes)};
    assert_int_equal((includes ? sl_group_incl : sl_group_excl)(from->group, ranks.count,
                                                                ranks.items, &result.group),
                     SL_OK);
    return result;
}

/* The ranges lie in different halves of the group, and run either way. */
static struct sample pick_ranges(const struct sample *from, bool includes)
{
    struct list ranks = {0};
    int ranges[2][3], half = from->peers.count / 2;
    int count = half > 0 ? random_below(&seed, 3) : 0;
    for (int i = 0; i < count; i++) {
        int first = ranges[i][0] = i * half + random_below(&seed, half);
        int last = ranges[i][1] = i * half + random_below(&seed, half);
        int stride = ranges[i][2] = (first < last ? 1 : -1) * (1 + random_below(&seed, 3));
        for (int rank = first; stride > 0 ? rank <= last : rank >= last; rank += stride)
            ranks.items[ranks.count++] = rank;
    }
    struct sample result = {.peers = peers_left(from, &ranks, includes)};
    assert_int_equal((includes ? sl_group_range_incl : sl_group_range_excl)(from->group, count,
                                                                            ranges, &result.group),
                     SL_OK);
    return result;
}

static void check_members(const struct sample *sample)
{
    assert_int_equal(sample->group->size, sample->peers.count);
    assert_int_equal(sample->group->rank, position(&sample->peers, OWN_PEER));
    assert_int_equal(sample->group == SL_GROUP_EMPTY, sample->peers.count == 0);
    for (int rank = 0; rank < sample->peers.count; rank++)
        assert_int_equal(sl_group_peer(sample->group, rank), sample->peers.items[rank]);
}

static void check_relation(const struct sample *from, const struct sample *to)
{
    int ranks[WORLD_SIZE + 1] = {0}, count = from->peers.count, shared = 0, unmoved = 0;
    for (int rank = 0; rank <= count; rank++)
        ranks[rank] = rank < count ? rank : SL_PROC_NULL;
    assert_int_equal(sl_group_translate_ranks(from->group, count + 1, ranks, to->group, ranks),
                     SL_OK);
    assert_int_equal(ranks[count], SL_PROC_NULL);
    for (int rank = 0; rank < count; rank++) {
        assert_int_equal(ranks[rank], position(&to->peers, from->peers.items[rank]));
        shared += ranks[rank] != SL_UNDEFINED;
        unmoved += ranks[rank] == rank;
    }
    enum sl_comparison got, if_same_set = unmoved == count ? SL_IDENT : SL_SIMILAR;
    sl_group_compare(from->group, to->group, &got);
    assert_int_equal(got, shared == count && count == to->peers.count ? if_same_set : SL_UNEQUAL);
}

static struct sample derive(const struct sample *first, const struct sample *second)
{
    switch (random_below(&seed, 5)) {
    case 0:
        return new_world();
    case 1:
        return pick_ranks(first, random_below(&seed, 3));
    case 2:
        return pick_ranges(first, random_below(&seed, 2));
    default:
        return combine(first, second);
    }
}

UNIT_TEST(derived_groups_match_plain_lists)
{
    struct sample pool[POOL_SIZE];
    for (int i = 0; i < POOL_SIZE; i++)
        pool[i] = new_world();
    for (int step = 0; step < 20000; step++) {
        struct sample *first = &pool[random_below(&seed, POOL_SIZE)];
        struct sample *second = &pool[random_below(&seed, POOL_SIZE)];
        struct sample result = derive(first, second);
        check_members(&result);
        check_relation(first, &result);
        check_relation(&result, second);
        sl_group_free(&second->group);
        *second = result;
    }
    for (int i = 0; i < POOL_SIZE; i++)
        sl_group_free(&pool[i].group);
    assert_int_equal(sl_groups.made_count, SL_TABLE_CHUNK);
}

UNIT_TEST(evenly_spaced_members_need_no_array)
{
    struct sl_group *world = sl_group_of_span(0, 1000, 4), *odd, *even;
    assert_int_equal(sl_group_range_incl(world, 1, (int[][3]){{999, 0, -2}}, &odd), SL_OK);
    assert_int_equal(sl_group_difference(world, odd, &even), SL_OK);
    assert_null(odd->peers);
    assert_null(even->peers);
    assert_int_equal(sl_group_find(odd, 1), 499);
    assert_int_equal(even->rank, 2);
}

/* With a search that took linear time, this would not end. */
UNIT_TEST(a_million_scattered_members_are_found)
{
    enum { COUNT = 1 << 20 };
    int *peers = sl_alloc(COUNT * sizeof *peers);
    for (int rank = 0; rank < COUNT; rank++)
        peers[rank] = (rank ^ 0x5a5a5) * 1024;
    struct sl_group *group = sl_group_of_peers(peers, COUNT, 0);
    for (int rank = 0; rank < COUNT; rank++)
        assert_int_equal(sl_group_find(group, (rank ^ 0x5a5a5) * 1024), rank);
    sl_group_free(&group);
}

static void assert_refused(sl_status got, sl_status want, const char *text)
{
    assert_int_equal(got, want);
    assert_string_equal(sl_failure_text(), text);
}

UNIT_TEST(bad_ranks_and_ranges_are_named)
{
    struct sl_group *four = sl_group_of_span(0, 4, 0), *result = NULL;
    int translated[2] = {9, 9};
    assert_refused(sl_group_incl(four, 2, (int[]){0, 4}, &result), SL_ERR_RANK,
                   "ranks[1] names rank 4, but the group has 4 members");
    assert_refused(sl_group_excl(four, 3, (int[]){2, 1, 2}, &result), SL_ERR_RANK,
                   "ranks[2] names rank 2 a second time");
    assert_refused(sl_group_translate_ranks(four, 2, (int[]){0, -7}, four, translated), SL_ERR_RANK,
                   "ranks1[1] names rank -7, but the group has 4 members");
    assert_refused(sl_group_range_incl(four, 2, (int[][3]){{0, 3, 3}, {3, 1, -1}}, &result),
                   SL_ERR_RANK, "ranges[1] names rank 3 a second time");
    assert_refused(sl_group_range_excl(four, 1, (int[][3]){{0, INT_MAX, 1}}, &result), SL_ERR_RANK,
                   "ranges[0] names rank 4, but the group has 4 members");
    assert_refused(sl_group_range_incl(four, 1, (int[][3]){{0, 3, 0}}, &result), SL_ERR_ARG,
                   "ranges[0] has a stride of 0");
    assert_refused(sl_group_range_incl(four, 1, (int[][3]){{3, 0, 1}}, &result), SL_ERR_ARG,
                   "ranges[0] cannot get from 3 to 0 in strides of 1");
    assert_null(result);
    assert_int_equal(translated[0], 9);

    /* Only the ranks that a range reaches must exist. */
    assert_int_equal(sl_group_range_incl(four, 1, (int[][3]){{3, INT_MAX, INT_MAX}}, &result),
                     SL_OK);
    assert_int_equal(result->size, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(derived_groups_match_plain_lists),
        cmocka_unit_test(evenly_spaced_members_need_no_array),
        cmocka_unit_test(a_million_scattered_members_are_found),
        cmocka_unit_test(bad_ranks_and_ranges_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
