/* A bell counts up: arming makes it odd, and waking makes it even. A thread that sleeps on one
 * value thus notices a wake even if another thread has armed the bell again. */
#include "transport/shm/bell.h"

#include "base/futex.h"

#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>

struct sl_mailbox *sl_own_mailbox;
static int bell_socket = -1;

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

/* The kernel gives the socket a free abstract name, which its rank puts in its mailbox. */
enum { ADDRESS_BYTES = offsetof(struct sockaddr_un, sun_path) + SL_BELL_NAME_BYTES };

void sl_bell_wake(struct sl_mailbox *mailbox)
{
    if (!disarm(mailbox))
        return;
    sl_futex_wake_all(&mailbox->bell);
    if (bell_socket >= 0) {
        struct sockaddr_un address = {.sun_family = AF_UNIX};
        memcpy(address.sun_path, mailbox->bell_name, SL_BELL_NAME_BYTES);
        sendto(bell_socket, "", 1, MSG_NOSIGNAL, (struct sockaddr *)&address, ADDRESS_BYTES);
    }
}

void sl_bell_watch(int rank, int event)
{
    sl_own_mailbox->watching[event] |= bit_of(rank);
    sl_segment.mailboxes[rank].watched[event] = true;
}

void sl_bell_wake_watchers(int event)
{
    sl_own_mailbox->watched[event] = false;
    for (int rank = 0; rank < sl_host.size; rank++) {
        struct sl_mailbox *mailbox = &sl_segment.mailboxes[rank];
        if (mailbox->watching[event] & bit_of(sl_host.rank)) {
            mailbox->watching[event] &= ~bit_of(sl_host.rank);
            sl_bell_wake(mailbox);
        }
    }
}

uint32_t sl_transport_arm(void)
{
    return atomic_fetch_or(&sl_own_mailbox->bell, 1) | 1;
}

/* Any local user can write to the socket, which costs its rank one needless look for work. */
sl_status sl_bell_open_socket(void)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    bell_socket = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (bell_socket < 0 ||
        bind(bell_socket, (struct sockaddr *)&address, sizeof address.sun_family) != 0 ||
        getsockname(bell_socket, (struct sockaddr *)&address, &(socklen_t){sizeof address}) != 0)
        return sl_fail_errno("cannot open a socket to be woken by");
    memcpy(sl_own_mailbox->bell_name, address.sun_path, SL_BELL_NAME_BYTES);
    return SL_OK;
}

void sl_bell_close_socket(void)
{
    if (bell_socket >= 0)
        close(bell_socket);
    bell_socket = -1;
}

/* Returns true if it was the network that ended the sleep. */
static bool sleep_on_sockets(struct sl_sleep sleep)
{
    struct pollfd sockets[] = {{.fd = sleep.fd, .events = POLLIN},
                               {.fd = bell_socket, .events = POLLIN}};
    struct timespec timeout = {sleep.timeout_ns / SL_NS_PER_S, sleep.timeout_ns % SL_NS_PER_S};
    if (sl_own_mailbox->bell == sleep.ticket)
        ppoll(sockets, SL_COUNT_OF(sockets), &timeout, NULL);
    if (sockets[1].revents)
        recv(bell_socket, &(char){0}, 1, 0);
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
            disarm(sl_own_mailbox);
        if (sleepers > 1)
            sl_futex_wake_all(&sl_own_mailbox->bell);
    }
    sleepers--;
}

void sl_transport_wake(void)
{
    sl_bell_ring(sl_own_mailbox);
}
