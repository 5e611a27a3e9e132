/* Credit On-Demand: how a receiver lends one resource (payload bytes, or envelopes) to senders.
 *
 * A sender's share is the credit that it may still spend plus what the receiver holds for it.
 * Every sender owns a small base share for good, so none can be starved. What a share has above
 * the base is borrowed from one budget. A sender that uses half its credit is topped up to twice
 * as much, and one that has gone quiet is asked to give its credit back.
 *
 * No I/O and no clock: decisions leave through two callbacks, in order, and must reach the sender
 * reliably. Invariant: the sum of what is borrowed is at most the budget. */
#ifndef SL_POLICY_CREDIT_H
#define SL_POLICY_CREDIT_H
#include <stdbool.h>
#include <stdint.h>

struct sl_account {
    int32_t credit;    /* Granted, and not yet seen to arrive. */
    int32_t low_water; /* Credit below this calls for settling. */
    int32_t booked;    /* What `credit` was when the pool's totals last counted it. */
    int32_t window;    /* The credit that a top-up aims for. */
    int64_t held;
    uint32_t settled_at; /* The pool's count of settlements, at this account's latest. */
    int32_t next_waiter;
    bool waiting, recalled;
};

struct sl_pool;

struct sl_pool_terms {
    int senders;
    int32_t starter; /* Credit that every sender has before it hears anything. Not zero. */
    int64_t budget;
    bool split_evenly; /* Makes the budget into equal base shares, and lends nothing. */
    void (*grant)(struct sl_pool *pool, int sender, int32_t amount);
    /* The sender answers by giving up its credit above `starter`: see sl_pool_take_back. */
    void (*recall)(struct sl_pool *pool, int sender);
};

struct sl_pool {
    struct sl_account *accounts;
    struct sl_pool_terms terms;
    int32_t base, largest_window;
    int64_t budget, usual_budget;
    int64_t borrowed; /* Shares above the base, in all. */
    int64_t lent;     /* Credit above the base, in all: what idle senders could be sitting on. */
    int borrowers;    /* Senders with such credit. */
    int starved;      /* Senders with no credit at all. */
    int first_waiter, last_waiter;
    int sweep;
    uint32_t settlements;
    int64_t released; /* In all. */
};

void sl_pool_open(struct sl_pool *pool, const struct sl_pool_terms *terms);
void sl_pool_close(struct sl_pool *pool);

/* Adds senders, up to this many in all. */
void sl_pool_grow(struct sl_pool *pool, int senders);

/* If nothing is held for the sender and it waits for nothing, its account may be reset: what it
 * has borrowed comes back, and another sender can begin with the starter. */
bool sl_pool_is_settled(const struct sl_pool *pool, int sender);
void sl_pool_reset(struct sl_pool *pool, int sender);

/* Hot path: a message that spent `amount` has arrived. Returns true if the caller must settle the
 * account, which it does after sl_pool_hold if it keeps the message. */
static inline bool sl_pool_charge(struct sl_pool *pool, int sender, int32_t amount)
{
    struct sl_account *account = &pool->accounts[sender];
    account->credit -= amount;
    return account->credit < account->low_water;
}

/* Tops the sender up. Its window grows to at least twice `wanted`, which may be zero. */
void sl_pool_settle(struct sl_pool *pool, int sender, int32_t wanted);

/* The message just charged is kept, until sl_pool_release. */
void sl_pool_hold(struct sl_pool *pool, int sender, int64_t amount);

/* Holds an amount that spent no credit, if the budget has room for it. */
bool sl_pool_try_hold(struct sl_pool *pool, int sender, int64_t amount);

/* Holds an amount and tops the sender up, raising the budget by whatever that takes. */
void sl_pool_overdraw(struct sl_pool *pool, int sender, int64_t amount);

/* A raised budget shrinks back by as much. */
void sl_pool_release(struct sl_pool *pool, int sender, int64_t amount);

/* The sender's answer to a recall. */
void sl_pool_take_back(struct sl_pool *pool, int sender, int32_t amount);

/* Lends whatever is free to the senders that wait for it, oldest first. */
void sl_pool_serve(struct sl_pool *pool);

static inline void sl_pool_raise(struct sl_pool *pool, int64_t amount)
{
    pool->budget += amount;
}

/* Takes back what was raised and is not in use. */
static inline void sl_pool_lower(struct sl_pool *pool)
{
    pool->budget = pool->borrowed > pool->usual_budget ? pool->borrowed : pool->usual_budget;
}

static inline int64_t sl_pool_room(const struct sl_pool *pool)
{
    return pool->budget - pool->borrowed;
}

#endif
