/* A bell counts up: arming makes it odd, and waking makes it even. A thread that sleeps on one
 * value thus notices a wake even if another thread has armed the bell again. */
#include "transport/shm/bell.h"

#include "base/futex.h"
#include "boot/boot.h"

struct sl_mailbox *sl_own_mailbox;

static uint64_t bit_of(int rank)
{
    return UINT64_C(1) << rank % 64;
}

/* Returns true if it was this call that disarmed the bell. */
static bool disarm(struct sl_mailbox *mailbox)
{
    uint32_t value = mailbox->bell;
    return value & 1 && atomic_compare_exchange_strong(&mailbox->bell, &value, value + 1);
}

void sl_bell_wake(struct sl_mailbox *mailbox)
{
    if (disarm(mailbox))
        sl_futex_wake_all(&mailbox->bell);
}

void sl_bell_watch(int peer, int event)
{
    sl_own_mailbox->watching[event] |= bit_of(peer);
    sl_segment.mailboxes[peer].watched[event] = true;
}

void sl_bell_wake_watchers(int event)
{
    sl_own_mailbox->watched[event] = false;
    for (int rank = 0; rank < sl_job.size; rank++) {
        struct sl_mailbox *mailbox = &sl_segment.mailboxes[rank];
        if (mailbox->watching[event] & bit_of(sl_job.rank)) {
            mailbox->watching[event] &= ~bit_of(sl_job.rank);
            sl_bell_wake(mailbox);
        }
    }
}

uint32_t sl_transport_arm(void)
{
    return atomic_fetch_or(&sl_own_mailbox->bell, 1) | 1;
}

void sl_transport_await_space(int peer)
{
    sl_bell_watch(peer, SL_EVENT_SPACE);
}

void sl_transport_sleep(uint32_t ticket, int64_t timeout_ns)
{
    sl_futex_wait(&sl_own_mailbox->bell, ticket, timeout_ns);
}

void sl_transport_wake(void)
{
    sl_bell_ring(sl_own_mailbox);
}
