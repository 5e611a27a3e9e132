/* Sleeping until the bell rings or the network has something. */
#include "base/futex.h"
#include "transport/shm/bell.h"

#include <poll.h>
#include <sys/socket.h>

uint32_t sl_transport_arm(void)
{
    return atomic_fetch_or(&sl_own_mailbox->bell, 1) | 1;
}

/* Returns true if it was the network that ended the sleep. */
static bool sleep_on_sockets(struct sl_sleep sleep)
{
    struct pollfd sockets[] = {{.fd = sleep.fd, .events = POLLIN},
                               {.fd = sl_bell_socket, .events = POLLIN}};
    struct timespec timeout = sl_timespec_of(sleep.timeout_ns);
    if (sl_own_mailbox->bell == sleep.ticket)
        ppoll(sockets, SL_COUNT_OF(sockets), &timeout, NULL);
    if (sockets[1].revents)
        recv(sl_bell_socket, &(char){0}, 1, 0);
    return sockets[0].revents;
}

/* One thread sleeps on the sockets, and then wakes those that sleep on the bell to take over. */
void sl_transport_sleep(struct sl_sleep sleep)
{
    static _Atomic int sleepers;
    static atomic_flag sockets_are_taken = ATOMIC_FLAG_INIT;
    sleepers++;
    if (sleep.fd < 0 || atomic_flag_test_and_set(&sockets_are_taken)) {
        sl_futex_wait(&sl_own_mailbox->bell, sleep.ticket, sleep.timeout_ns);
    } else {
        bool has_traffic = sleep_on_sockets(sleep);
        atomic_flag_clear(&sockets_are_taken);
        if (has_traffic)
            sl_bell_disarm(sl_own_mailbox);
        if (sleepers > 1)
            sl_futex_wake_all(&sl_own_mailbox->bell);
    }
    sleepers--;
}

void sl_transport_wake(void)
{
    sl_bell_ring(sl_own_mailbox);
}
