/* The queues against a plain list that is searched from its start. */
#include "mpi/p2p/match.h"

#include "support/random.h"
#include "support/unit.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_ENTRIES = 1500, TRIALS = 60, STEPS = 6000 };

static struct sl_entry *list[MOST_ENTRIES];
static int length;
static uint64_t seed;

struct workload {
    int sources, tags, wild_percent;
};

static struct workload new_workload(uint64_t trial)
{
    seed = trial;
    const int ranges[] = {1, 3, 40, 5000}, wild_percents[] = {0, 2, 30, 100};
    struct workload workload;
    workload.sources = ranges[random_below(&seed, 3)];
    workload.tags = ranges[random_below(&seed, 4)];
    workload.wild_percent = wild_percents[random_below(&seed, 4)];
    return workload;
}

static struct sl_key random_key(const struct workload *workload, bool may_be_wild)
{
    /* Contexts that differ only in their high bits too. */
    struct sl_key key = {.context = (uint64_t)random_below(&seed, 2) << 40};
    key.context += (uint64_t)random_below(&seed, 2);
    key.source = random_below(&seed, workload->sources);
    key.tag = random_below(&seed, workload->tags);
    if (may_be_wild && random_below(&seed, 100) < workload->wild_percent) {
        int which = random_below(&seed, 3);
        key.source = which != 0 ? SL_ANY_SOURCE : key.source;
        key.tag = which != 1 ? SL_ANY_TAG : key.tag;
    }
    return key;
}

static bool accepts(struct sl_key receive, struct sl_key message)
{
    return receive.context == message.context &&
           (receive.source == SL_ANY_SOURCE || receive.source == message.source) &&
           (receive.tag == SL_ANY_TAG || receive.tag == message.tag);
}

static struct sl_entry *add_to_list(struct sl_key key)
{
    struct sl_entry *entry = malloc(sizeof *entry);
    assert_non_null(entry);
    entry->key = key;
    return list[length++] = entry;
}

static void drop_from_list(int i)
{
    free(list[i]);
    memmove(list + i, list + i + 1, (size_t)(--length - i) * sizeof(struct sl_entry *));
}

/* Queues grow in the first part of a trial and drain in the last. */
static bool should_add(int step)
{
    return length < MOST_ENTRIES && random_below(&seed, STEPS) > step;
}

UNIT_TEST(a_message_takes_the_oldest_receive_that_accepts_it)
{
    for (uint64_t trial = 0; trial < TRIALS; trial++) {
        struct workload workload = new_workload(trial);
        struct sl_posted posted = {0};
        for (int step = 0; step < STEPS || length > 0; step++) {
            int i = 0;
            if (should_add(step)) {
                sl_posted_add(&posted, add_to_list(random_key(&workload, true)));
            } else if (length > 0 && random_below(&seed, 4) == 0) {
                i = random_below(&seed, length);
                sl_queue_remove(sl_posted_queue(&posted, list[i]), list[i]);
                drop_from_list(i);
            } else {
                struct sl_key key = random_key(&workload, false);
                while (i < length && !accepts(list[i]->key, key))
                    i++;
                assert_ptr_equal(sl_posted_take(&posted, key), i < length ? list[i] : NULL);
                if (i < length)
                    drop_from_list(i);
            }
            assert_int_equal(posted.exact.count + posted.wild.count, length);
        }
        sl_queue_clear(&posted.exact);
        sl_queue_clear(&posted.wild);
    }
}

static void check_circle(struct sl_queue *queue, struct sl_key key)
{
    struct sl_entry *oldest = sl_queue_circle(queue, key), *entry = oldest;
    for (int i = 0; i < length; i++) {
        if (accepts(key, list[i]->key)) {
            assert_ptr_equal(entry, list[i]);
            assert_ptr_equal(entry->newer->older, entry);
            entry = entry->newer;
        }
    }
    assert_ptr_equal(entry, oldest);
}

UNIT_TEST(a_receive_finds_the_oldest_message_that_it_accepts)
{
    for (uint64_t trial = 0; trial < TRIALS; trial++) {
        struct workload workload = new_workload(trial);
        struct sl_queue queue = {0};
        for (int step = 0; step < STEPS || length > 0; step++) {
            if (should_add(step)) {
                sl_queue_append(&queue, add_to_list(random_key(&workload, false)));
                continue;
            }
            bool is_known = length > 0 && random_below(&seed, 2);
            struct sl_key key =
                is_known ? list[random_below(&seed, length)]->key : random_key(&workload, true);
            int i = 0;
            while (i < length && !accepts(key, list[i]->key))
                i++;
            assert_ptr_equal(sl_queue_find(&queue, key), i < length ? list[i] : NULL);
            if (i < length && step % 16 == 0)
                check_circle(&queue, list[i]->key);
            if (i < length && step % 5 != 0) {
                sl_queue_remove(&queue, list[i]);
                drop_from_list(i);
            }
        }
        sl_queue_clear(&queue);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_message_takes_the_oldest_receive_that_accepts_it),
        cmocka_unit_test(a_receive_finds_the_oldest_message_that_it_accepts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
