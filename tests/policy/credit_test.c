/* One receiver and its senders, over channels that deliver in order but at random times. */
#include "policy/credit.h"

#include "base/compiler.h"
#include "support/random.h"
#include "support/unit.h"

enum { MOST_SENDERS = 64, CHANNEL_ROOM = 1 << 12, STARTER = 16 };

enum packet_kind { DATA, GRANT, RECALL, GIVE_BACK };

struct packet {
    enum packet_kind kind;
    int32_t amount;
};

struct channel {
    struct packet packets[CHANNEL_ROOM];
    unsigned first, end;
    int64_t amount; /* In flight. */
};

static struct sender {
    int64_t credit, held, delivered;
    struct channel up, down;
} senders[MOST_SENDERS];

static struct sl_pool pool;
static uint64_t seed;

static void put(struct channel *channel, enum packet_kind kind, int64_t amount)
{
    assert_true(channel->end - channel->first < CHANNEL_ROOM);
    channel->packets[channel->end++ % CHANNEL_ROOM] = (struct packet){kind, (int32_t)amount};
    channel->amount += amount;
}

static bool get(struct channel *channel, struct packet *packet)
{
    if (channel->first == channel->end)
        return false;
    *packet = channel->packets[channel->first++ % CHANNEL_ROOM];
    channel->amount -= packet->amount;
    return true;
}

static void on_grant(struct sl_pool *from SL_UNUSED, int sender, int32_t amount)
{
    assert_true(amount > 0);
    put(&senders[sender].down, GRANT, amount);
}

static void on_recall(struct sl_pool *from SL_UNUSED, int sender)
{
    put(&senders[sender].down, RECALL, 0);
}

static void open_pool(int count, int64_t budget, bool split_evenly)
{
    for (int i = 0; i < count; i++) {
        struct sender *sender = &senders[i];
        sender->credit = STARTER;
        sender->held = sender->delivered = sender->up.amount = sender->down.amount = 0;
        sender->up.first = sender->up.end = sender->down.first = sender->down.end = 0;
    }
    sl_pool_open(
        &pool, &(struct sl_pool_terms){count, STARTER, budget, split_evenly, on_grant, on_recall});
}

static void send_some(struct sender *sender, int64_t most)
{
    int64_t amount = SL_MIN(sender->credit, most);
    sender->credit -= amount;
    if (amount > 0)
        put(&sender->up, DATA, amount);
}

static bool sender_reads(struct sender *sender)
{
    struct packet packet;
    if (!get(&sender->down, &packet))
        return false;
    sender->credit += packet.amount;
    if (packet.kind == RECALL) {
        int64_t spare = SL_MAX(sender->credit - STARTER, 0);
        sender->credit -= spare;
        put(&sender->up, GIVE_BACK, spare);
    }
    return true;
}

static bool receiver_reads(int i, bool keeps)
{
    struct packet packet;
    if (!get(&senders[i].up, &packet))
        return false;
    if (packet.kind == GIVE_BACK) {
        sl_pool_take_back(&pool, i, packet.amount);
        return true;
    }
    senders[i].delivered += packet.amount;
    bool is_low = sl_pool_charge(&pool, i, packet.amount);
    if (keeps) {
        sl_pool_hold(&pool, i, packet.amount);
        senders[i].held += packet.amount;
    }
    if (is_low)
        sl_pool_settle(&pool, i, 0);
    return true;
}

static void release(int i, int64_t amount)
{
    senders[i].held -= amount;
    sl_pool_release(&pool, i, amount);
}

/* Everything is counted from the senders' and channels' side, not from the pool's totals. */
static void check_books(void)
{
    int64_t borrowed = 0;
    for (int i = 0; i < pool.terms.senders; i++) {
        const struct sender *sender = &senders[i];
        int64_t abroad = sender->credit + sender->up.amount + sender->down.amount;
        assert_int_equal(pool.accounts[i].credit, abroad);
        assert_int_equal(pool.accounts[i].held, sender->held);
        borrowed += SL_MAX(abroad + sender->held - pool.base, 0);
    }
    assert_true(borrowed <= pool.borrowed && pool.borrowed <= pool.budget);
}

static void drain_channels(bool keeps)
{
    for (bool moved = true; moved;) {
        moved = false;
        for (int i = 0; i < pool.terms.senders; i++)
            if (receiver_reads(i, keeps) || sender_reads(&senders[i]))
                moved = true;
    }
}

static void take_random_step(int keep_percent)
{
    /* The square makes some senders busy and others all but idle. */
    int root = random_below(&seed, pool.terms.senders), i = root * root / pool.terms.senders;
    struct sender *sender = &senders[i];
    int amount = 1 + random_below(&seed, 200), choice = random_below(&seed, 100);
    if (choice < 25) {
        send_some(sender, amount);
    } else if (choice < 50) {
        sender_reads(sender);
    } else if (choice < 85) {
        receiver_reads(i, random_below(&seed, 100) < keep_percent);
    } else if (choice < 93) {
        release(i, SL_MIN(sender->held, amount));
    } else if (choice < 95) {
        sender->held += sl_pool_try_hold(&pool, i, amount) ? amount : 0;
    } else if (choice < 97) {
        sl_pool_settle(&pool, i, amount);
    } else if (choice < 99) {
        sl_pool_serve(&pool);
    } else if (amount < 10) {
        sl_pool_overdraw(&pool, i, amount);
        sender->held += amount;
    } else if (amount < 20) {
        sl_pool_raise(&pool, amount);
    } else {
        sl_pool_lower(&pool);
    }
}

UNIT_TEST(no_credit_is_lost_or_made_and_no_sender_is_left_without)
{
    for (uint64_t trial = 0; trial < 200; trial++) {
        seed = trial;
        open_pool(1 + random_below(&seed, 20), 64 + random_below(&seed, 5000), trial % 5 == 0);
        int keep_percent = random_below(&seed, 101);
        for (int step = 0; step < 3000; step++) {
            take_random_step(keep_percent);
            check_books();
        }
        /* Whoever has had its own messages consumed can send, however much the others hold. */
        drain_channels(true);
        for (int i = 0; i < pool.terms.senders; i++) {
            release(i, senders[i].held);
            drain_channels(true);
            assert_true(senders[i].credit > 0);
        }
        sl_pool_lower(&pool);
        check_books();
        assert_true(pool.borrowed <= pool.usual_budget);
        assert_int_equal(pool.starved, 0);
        sl_pool_close(&pool);
    }
}

UNIT_TEST(a_flood_fills_the_budget_and_no_more_and_all_senders_get_through)
{
    enum { SENDERS = 8, BUDGET = 4096 };
    open_pool(SENDERS, BUDGET, false);
    for (int round = 0; round < 4000; round++) {
        int64_t held = 0;
        for (int i = 0; i < SENDERS; i++) {
            send_some(&senders[i], 64);
            drain_channels(true);
            held += senders[i].held;
        }
        assert_true(held <= BUDGET + SENDERS * STARTER);
        if (round == 999)
            assert_int_equal(held, BUDGET + SENDERS * STARTER);
        if (round >= 1000)
            release(round % SENDERS, SL_MIN(senders[round % SENDERS].held, 64));
    }
    for (int i = 1; i < SENDERS; i++)
        assert_true(senders[i].delivered > senders[0].delivered / 2);
    sl_pool_close(&pool);
}

static int64_t credit_after_streaming(int sender)
{
    for (int round = 0; round < 2000; round++) {
        send_some(&senders[sender], INT32_MAX);
        drain_channels(false);
    }
    return senders[sender].credit;
}

UNIT_TEST(a_busy_sender_gets_the_credit_that_idle_ones_held)
{
    enum { BUDGET = 1 << 16 };
    open_pool(2, BUDGET, false);
    int64_t among_two = credit_after_streaming(0);
    sl_pool_close(&pool);

    open_pool(MOST_SENDERS, BUDGET, false);
    for (int round = 0; round < 20; round++) {
        for (int i = 0; i < MOST_SENDERS; i++)
            send_some(&senders[i], INT32_MAX);
        drain_channels(false);
    }
    assert_true(senders[0].credit < among_two / 4);
    assert_int_equal(credit_after_streaming(0), among_two);
    sl_pool_close(&pool);
}

UNIT_TEST(the_static_split_gives_a_busy_sender_only_its_part)
{
    open_pool(MOST_SENDERS, 1 << 16, true);
    assert_int_equal(credit_after_streaming(0), (1 << 16) / MOST_SENDERS);
    sl_pool_close(&pool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_credit_is_lost_or_made_and_no_sender_is_left_without),
        cmocka_unit_test(a_flood_fills_the_budget_and_no_more_and_all_senders_get_through),
        cmocka_unit_test(a_busy_sender_gets_the_credit_that_idle_ones_held),
        cmocka_unit_test(the_static_split_gives_a_busy_sender_only_its_part),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
