/* Waking ranks that sleep. While nobody does, each check is one load of a line that stays put. */
#ifndef SL_TRANSPORT_SHM_BELL_H
#define SL_TRANSPORT_SHM_BELL_H
#include "transport/shm/segment.h"

extern struct sl_mailbox *sl_own_mailbox;

/* No call sleeps on a futex and a network at once, so in a job with a network each bell also has a
 * datagram socket. */
extern int sl_bell_socket;
sl_status sl_bell_open_socket(void);
void sl_bell_close_socket(void);

/* Wakes nobody. Returns true if it was this call that disarmed the bell. */
bool sl_bell_disarm(struct sl_mailbox *mailbox);

SL_COLD void sl_bell_wake(struct sl_mailbox *mailbox);
SL_COLD void sl_bell_wake_watchers(int event);

/* After a write that the mailbox's rank may be waiting for. The load may pass that write: see
 * sl_transport_arm for why this is allowed. */
static inline void sl_bell_ring(struct sl_mailbox *mailbox)
{
    atomic_signal_fence(memory_order_seq_cst);
    if (SL_UNLIKELY(atomic_load_explicit(&mailbox->bell, memory_order_relaxed) & 1))
        sl_bell_wake(mailbox);
}

/* Between arming and sleeping: asks to be woken when the host's rank next announces this event. */
void sl_bell_watch(int rank, int event);

static inline void sl_bell_announce(int event)
{
    atomic_signal_fence(memory_order_seq_cst);
    if (SL_UNLIKELY(atomic_load_explicit(&sl_own_mailbox->watched[event], memory_order_relaxed)))
        sl_bell_wake_watchers(event);
}

#endif
