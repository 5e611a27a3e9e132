/* A bell counts up: arming makes it odd, and waking makes it even. A thread that sleeps on one
 * value thus notices a wake even if another thread has armed the bell again. */
#include "transport/shm/bell.h"

#include "base/futex.h"

#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>

struct sl_mailbox *sl_own_mailbox;
int sl_bell_socket = -1;

static uint64_t bit_of(int rank)
{
    return UINT64_C(1) << rank % 64;
}

bool sl_bell_disarm(struct sl_mailbox *mailbox)
{
    uint32_t value = mailbox->bell;
    return value & 1 && atomic_compare_exchange_strong(&mailbox->bell, &value, value + 1);
}

/* The kernel gives the socket a free abstract name, which its rank puts in its mailbox. */
enum { ADDRESS_BYTES = offsetof(struct sockaddr_un, sun_path) + SL_BELL_NAME_BYTES };

static int new_socket(void)
{
    return socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
}

static bool ring(int fd, const struct sockaddr_un *address)
{
    return sendto(fd, "", 1, MSG_NOSIGNAL, (const struct sockaddr *)address, ADDRESS_BYTES) == 1;
}

void sl_bell_wake(struct sl_mailbox *mailbox)
{
    if (!sl_bell_disarm(mailbox))
        return;
    sl_futex_wake_all(&mailbox->bell);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    memcpy(address.sun_path, mailbox->bell_name, SL_BELL_NAME_BYTES);
    if (!address.sun_path[1])
        return;
    /* This rank may have no socket, or one that is full of datagrams that are yet to be read. */
    if (sl_bell_socket < 0 || !ring(sl_bell_socket, &address)) {
        int fd = new_socket();
        ring(fd, &address);
        close(fd);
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

/* Any local user can write to the socket, which costs its rank one needless look for work. */
sl_status sl_bell_open_socket(void)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    sl_bell_socket = new_socket();
    if (sl_bell_socket < 0 ||
        bind(sl_bell_socket, (struct sockaddr *)&address, sizeof address.sun_family) != 0 ||
        getsockname(sl_bell_socket, (struct sockaddr *)&address, &(socklen_t){sizeof address}) != 0)
        return sl_fail_errno("cannot open a socket to be woken by");
    memcpy(sl_own_mailbox->bell_name, address.sun_path, SL_BELL_NAME_BYTES);
    return SL_OK;
}

void sl_bell_close_socket(void)
{
    if (sl_bell_socket >= 0)
        close(sl_bell_socket);
    sl_bell_socket = -1;
}
