/* Agreement under every order of events that a seed can draw, with members that fail at any step,
 * even halfway through telling the others. */
#include "base/compiler.h"
#include "policy/consensus.h"
#include "support/random.h"
#include "support/unit.h"

#include <stdlib.h>

enum { MOST_MEMBERS = 7, CHANNEL_ROOM = 32, NEVER = -1 };

static int seed_count = 10000;

struct channel {
    struct sl_motion motions[CHANNEL_ROOM];
    int sent, taken;
};

struct member {
    struct sl_consensus consensus;
    bool has_begun, has_failed;
    int sends_left;     /* Until it fails, or NEVER. */
    int known_failures; /* The first so many of the world's. */
    int known_at_begin;
    struct channel from[MOST_MEMBERS], early[MOST_MEMBERS];
};

static struct world {
    uint64_t seed;
    int size, motion_count;
    struct member members[MOST_MEMBERS];
    int failed[MOST_MEMBERS], failed_count;
} world;

static void let_fail(int rank)
{
    world.members[rank].has_failed = true;
    world.failed[world.failed_count++] = rank;
}

static void append(struct channel *channel, struct sl_motion motion)
{
    assert_true(channel->sent < CHANNEL_ROOM);
    channel->motions[channel->sent++] = motion;
}

static void send_motion(struct sl_consensus *consensus, int to, struct sl_motion motion)
{
    struct member *sender = &world.members[consensus->rank];
    assert_int_not_equal(to, consensus->rank);
    if (!sender->has_failed && sender->sends_left != NEVER && sender->sends_left-- == 0)
        let_fail(consensus->rank);
    if (sender->has_failed)
        return;
    append(&world.members[to].from[consensus->rank], motion);
    world.motion_count++;
}

static void begin(struct member *member)
{
    member->has_begun = true;
    member->known_at_begin = member->known_failures;
    for (int from = 0; from < world.size; from++)
        for (int i = 0; i < member->early[from].sent; i++)
            sl_consensus_on_motion(&member->consensus, from, member->early[from].motions[i]);
    for (int i = 0; i < member->known_failures; i++)
        sl_consensus_on_failure(&member->consensus, world.failed[i]);
    sl_consensus_begin(&member->consensus);
}

static bool is_sitting(const struct member *member)
{
    return member->has_begun && !member->consensus.has_decided;
}

static void take_motion(struct member *member, int from)
{
    struct sl_motion motion = member->from[from].motions[member->from[from].taken++];
    if (is_sitting(member)) {
        sl_consensus_on_motion(&member->consensus, from, motion);
    } else if (motion.kind == SL_VOTE) {
        append(&member->early[from], motion);
    } else {
        assert_true(member->has_begun);
        if (sl_consensus_reply_late(motion.kind, &motion.kind))
            send_motion(&member->consensus, from, motion);
    }
}

/* What the failed member had sent, and has not arrived, is lost. */
static void learn_of_failure(struct member *member)
{
    int failed = world.failed[member->known_failures++];
    member->from[failed].taken = member->from[failed].sent;
    if (is_sitting(member))
        sl_consensus_on_failure(&member->consensus, failed);
}

enum { BEGIN = MOST_MEMBERS, LEARN, EVENT_KINDS };

static bool can_happen(const struct member *member, int event)
{
    if (member->has_failed)
        return false;
    if (event == BEGIN)
        return !member->has_begun;
    if (event == LEARN)
        return member->known_failures < world.failed_count;
    return member->from[event].taken < member->from[event].sent;
}

/* Returns false if nothing more can happen. */
static bool take_step(void)
{
    int possible[MOST_MEMBERS * EVENT_KINDS], count = 0;
    for (int i = 0; i < world.size * EVENT_KINDS; i++)
        if (can_happen(&world.members[i / EVENT_KINDS], i % EVENT_KINDS))
            possible[count++] = i;
    if (count == 0)
        return false;
    int chosen = possible[random_below(&world.seed, count)], event = chosen % EVENT_KINDS;
    struct member *member = &world.members[chosen / EVENT_KINDS];
    if (event == BEGIN)
        begin(member);
    else if (event == LEARN)
        learn_of_failure(member);
    else
        take_motion(member, event);
    return true;
}

static void open_world(uint64_t seed, int size)
{
    world = (struct world){.seed = seed, .size = size};
    for (int rank = 0; rank < size; rank++) {
        struct member *member = &world.members[rank];
        member->sends_left = NEVER;
        member->consensus = (struct sl_consensus){.rank = rank,
                                                  .size = size,
                                                  .own = {.bits = ~(UINT64_C(1) << rank),
                                                          .token = 100 + (uint64_t)rank,
                                                          .acknowledged = 10 + (rank + 3) % size},
                                                  .send = send_motion};
        sl_consensus_open(&member->consensus);
    }
}

static void check_decision(struct sl_ruling decision)
{
    assert_true(decision.failures <= world.failed_count);
    assert_in_range(decision.token, 100, 100 + world.size - 1);
    uint64_t excused = 0;
    int least_acknowledged = INT32_MAX;
    for (int i = 0; i < decision.failures; i++)
        excused |= UINT64_C(1) << world.failed[i];
    for (int rank = 0; rank < world.size; rank++) {
        const struct member *member = &world.members[rank];
        if (decision.bits >> rank & 1) {
            assert_true(excused >> rank & 1);
            continue;
        }
        assert_true(member->has_begun && decision.failures >= member->known_at_begin);
        least_acknowledged = SL_MIN(least_acknowledged, member->consensus.own.acknowledged);
    }
    assert_int_equal(decision.acknowledged, least_acknowledged);
}

/* All survivors have decided, and all who have, dead or alive, have decided alike. One that failed
 * while it was sending has only seemed to go on. */
static void check_and_close_world(const bool *decided_alive)
{
    const struct sl_ruling *first = NULL;
    for (int rank = 0; rank < world.size; rank++) {
        struct member *member = &world.members[rank];
        const struct sl_ruling *decision = &member->consensus.proposal;
        sl_consensus_close(&member->consensus);
        assert_true(member->has_failed || decided_alive[rank]);
        if (!decided_alive[rank])
            continue;
        check_decision(*decision);
        first = first ? first : decision;
        assert_memory_equal(decision, first, sizeof *first);
    }
}

/* `failing_step` has for each member the step before which it fails, or NEVER. */
static void run(const int *failing_step)
{
    bool decided_alive[MOST_MEMBERS] = {0};
    for (int step = 0;; step++) {
        for (int rank = 0; rank < world.size; rank++) {
            const struct member *member = &world.members[rank];
            decided_alive[rank] |= member->consensus.has_decided && !member->has_failed;
            if (failing_step[rank] == step && !member->has_failed)
                let_fail(rank);
        }
        if (!take_step()) {
            check_and_close_world(decided_alive);
            return;
        }
    }
}

static const int NO_FAILURES[MOST_MEMBERS] = {NEVER, NEVER, NEVER, NEVER, NEVER, NEVER, NEVER};

UNIT_TEST(without_failures_it_takes_four_motions_a_member)
{
    for (int size = 1; size <= MOST_MEMBERS; size++) {
        open_world((uint64_t)size, size);
        run(NO_FAILURES);
        assert_int_equal(world.motion_count, 4 * (size - 1));
        assert_int_equal(world.members[0].consensus.proposal.bits, UINT64_MAX << size);
    }
}

UNIT_TEST(any_two_of_four_may_fail_at_any_two_steps)
{
    enum { SIZE = 4, STEPS = 24 };
    for (int pair = 0; pair < SIZE * SIZE; pair++) {
        for (int steps = 0; pair / SIZE < pair % SIZE && steps < STEPS * STEPS; steps++) {
            int failing_step[MOST_MEMBERS] = {NEVER, NEVER, NEVER, NEVER};
            failing_step[pair / SIZE] = steps / STEPS;
            failing_step[pair % SIZE] = steps % STEPS;
            open_world((uint64_t)pair * 1000 + (uint64_t)steps, SIZE);
            run(failing_step);
        }
    }
}

/* Low members are the coordinators, so they fail the most. */
UNIT_TEST(members_may_fail_in_the_middle_of_sending)
{
    for (int seed = 0; seed < seed_count; seed++) {
        int size = 2 + seed % (MOST_MEMBERS - 1), failing_step[MOST_MEMBERS] = {0};
        open_world((uint64_t)seed, size);
        for (int rank = 0; rank < size; rank++) {
            int fate = random_below(&world.seed, 3 + rank);
            failing_step[rank] = fate == 0 ? random_below(&world.seed, 8 * size) : NEVER;
            if (fate == 1 || fate == 2)
                world.members[rank].sends_left = random_below(&world.seed, 2 * size);
        }
        run(failing_step);
    }
}

/* An argument is a number of seeds. */
int main(int argc, char **argv)
{
    if (argc > 1)
        seed_count = (int)strtol(argv[1], NULL, 10);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(without_failures_it_takes_four_motions_a_member),
        cmocka_unit_test(any_two_of_four_may_fail_at_any_two_steps),
        cmocka_unit_test(members_may_fail_in_the_middle_of_sending),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
