#include "policy/credit.h"

#include "base/compiler.h"
#include "base/memory.h"

#include <stdlib.h>

enum {
    NOBODY = -1,
    MOST_CREDIT = 1 << 29,
    LENDABLE_PART = 4, /* Unspent credit may take up a quarter of the budget, */
    WINDOW_PART = 8,   /* and one sender's an eighth. */
    SERVING_PART = 32, /* Freed room collects to this part before waiters get it. */
    QUIET_ROUNDS = 4,  /* A sender is quiet once all could have settled this often without it. */
    SWEEP_ACCOUNTS = 2
};

static struct sl_account new_account(const struct sl_pool *pool)
{
    int32_t starter = pool->terms.starter;
    return (struct sl_account){
        .credit = starter, .low_water = (starter + 1) / 2, .booked = starter, .window = pool->base};
}

void sl_pool_open(struct sl_pool *pool, const struct sl_pool_terms *terms)
{
    int64_t even_share = terms->split_evenly ? terms->budget / terms->senders : 0;
    int64_t budget = terms->split_evenly ? 0 : terms->budget;
    int32_t base = (int32_t)SL_MIN(SL_MAX(terms->starter, even_share), MOST_CREDIT);
    *pool = (struct sl_pool){
        .accounts = sl_resize(NULL, (size_t)terms->senders, sizeof *pool->accounts),
        .terms = *terms,
        .base = base,
        .largest_window = (int32_t)SL_MIN(SL_MAX(base, budget / WINDOW_PART), MOST_CREDIT),
        .budget = budget,
        .usual_budget = budget,
        .first_waiter = NOBODY,
    };
    for (int sender = 0; sender < terms->senders; sender++)
        pool->accounts[sender] = new_account(pool);
}

void sl_pool_grow(struct sl_pool *pool, int senders)
{
    pool->accounts = sl_resize(pool->accounts, (size_t)senders, sizeof *pool->accounts);
    while (pool->terms.senders < senders)
        pool->accounts[pool->terms.senders++] = new_account(pool);
}

void sl_pool_close(struct sl_pool *pool)
{
    free(pool->accounts);
    pool->accounts = NULL;
}

static int64_t above_base(const struct sl_pool *pool, int64_t amount)
{
    return SL_MAX(amount - pool->base, 0);
}

static void count_in_totals(struct sl_pool *pool, const struct sl_account *account, int sign)
{
    pool->borrowed += sign * above_base(pool, account->booked + account->held);
    pool->lent += sign * above_base(pool, account->booked);
    pool->borrowers += sign * (account->booked > pool->base);
    pool->starved += sign * (account->booked == 0);
}

bool sl_pool_is_settled(const struct sl_pool *pool, int sender)
{
    return pool->accounts[sender].held == 0 && !pool->accounts[sender].waiting;
}

void sl_pool_reset(struct sl_pool *pool, int sender)
{
    count_in_totals(pool, &pool->accounts[sender], -1);
    pool->accounts[sender] = new_account(pool);
}

/* Changes an account, and brings the totals up to date with it. */
static void book(struct sl_pool *pool, struct sl_account *account, int32_t credit, int64_t held)
{
    count_in_totals(pool, account, -1);
    account->credit += credit;
    account->booked = account->credit;
    account->held += held;
    count_in_totals(pool, account, 1);
}

/* By how much the share can grow within the base and the budget. */
static int64_t room_for(const struct sl_pool *pool, const struct sl_account *account)
{
    return sl_pool_room(pool) + SL_MAX(pool->base - account->booked - account->held, 0);
}

static int64_t lendable(const struct sl_pool *pool)
{
    return pool->usual_budget / LENDABLE_PART;
}

static void grant(struct sl_pool *pool, int sender, int64_t amount)
{
    struct sl_account *account = &pool->accounts[sender];
    if (amount > 0) {
        book(pool, account, (int32_t)amount, 0);
        pool->terms.grant(pool, sender, (int32_t)amount);
    }
    account->low_water = (account->credit + 1) / 2;
}

/* Returns false if the sender is left in want: with less than half of its base in credit. */
static bool top_up(struct sl_pool *pool, int sender)
{
    struct sl_account *account = &pool->accounts[sender];
    book(pool, account, 0, 0);
    int64_t most_credit = SL_MAX(account->credit, pool->base) + lendable(pool) - pool->lent;
    int64_t target = SL_MIN(account->window, SL_MAX(most_credit, pool->base));
    grant(pool, sender, SL_MIN(target - account->credit, room_for(pool, account)));
    return 2 * (int64_t)account->credit >= pool->base;
}

static void join_waiters(struct sl_pool *pool, int sender)
{
    struct sl_account *account = &pool->accounts[sender];
    if (account->waiting)
        return;
    account->waiting = true;
    account->next_waiter = NOBODY;
    if (pool->first_waiter == NOBODY)
        pool->first_waiter = sender;
    else
        pool->accounts[pool->last_waiter].next_waiter = sender;
    pool->last_waiter = sender;
}

void sl_pool_serve(struct sl_pool *pool)
{
    while (pool->first_waiter != NOBODY && sl_pool_room(pool) > 0) {
        int sender = pool->first_waiter;
        pool->first_waiter = pool->accounts[sender].next_waiter;
        pool->accounts[sender].waiting = false;
        if (!top_up(pool, sender))
            join_waiters(pool, sender);
    }
}

static void recall_from_the_quiet(struct sl_pool *pool)
{
    for (int i = 0; i < SWEEP_ACCOUNTS; i++) {
        pool->sweep = (pool->sweep + 1) % pool->terms.senders;
        struct sl_account *account = &pool->accounts[pool->sweep];
        uint32_t quiet_for = pool->settlements - account->settled_at;
        if (account->booked > pool->base && !account->recalled &&
            quiet_for / QUIET_ROUNDS > (uint32_t)pool->terms.senders) {
            account->recalled = true;
            pool->terms.recall(pool, pool->sweep);
        }
    }
}

void sl_pool_settle(struct sl_pool *pool, int sender, int32_t wanted)
{
    struct sl_account *account = &pool->accounts[sender];
    account->settled_at = ++pool->settlements;
    int64_t wish = SL_MIN(2 * (int64_t)SL_MAX(account->window, wanted), pool->largest_window);
    int64_t fair = pool->base + lendable(pool) / SL_MAX(pool->borrowers, 1);
    account->window = (int32_t)SL_MIN(wish, fair);
    if (!top_up(pool, sender))
        join_waiters(pool, sender);
    if (account->credit < wish)
        recall_from_the_quiet(pool);
}

void sl_pool_hold(struct sl_pool *pool, int sender, int64_t amount)
{
    book(pool, &pool->accounts[sender], 0, amount);
}

bool sl_pool_try_hold(struct sl_pool *pool, int sender, int64_t amount)
{
    struct sl_account *account = &pool->accounts[sender];
    book(pool, account, 0, 0);
    if (amount > room_for(pool, account))
        return false;
    book(pool, account, 0, amount);
    return true;
}

void sl_pool_overdraw(struct sl_pool *pool, int sender, int64_t amount)
{
    struct sl_account *account = &pool->accounts[sender];
    book(pool, account, 0, amount);
    grant(pool, sender, pool->base - account->credit);
    pool->budget = SL_MAX(pool->budget, pool->borrowed);
}

void sl_pool_release(struct sl_pool *pool, int sender, int64_t amount)
{
    struct sl_account *account = &pool->accounts[sender];
    int64_t borrowed_before = pool->borrowed;
    pool->released += amount;
    book(pool, account, 0, -amount);
    pool->budget = SL_MAX(pool->usual_budget, pool->budget - (borrowed_before - pool->borrowed));

    /* The base is the sender's own: it does not queue for that. */
    if (account->waiting && 2 * (account->credit + account->held) <= pool->base)
        top_up(pool, sender);
    if (pool->first_waiter != NOBODY && sl_pool_room(pool) > pool->usual_budget / SERVING_PART)
        sl_pool_serve(pool);
}

void sl_pool_take_back(struct sl_pool *pool, int sender, int32_t amount)
{
    struct sl_account *account = &pool->accounts[sender];
    book(pool, account, -amount, 0);
    account->recalled = false;
    account->window = pool->base;
    if (!top_up(pool, sender))
        join_waiters(pool, sender);
    sl_pool_serve(pool);
}
