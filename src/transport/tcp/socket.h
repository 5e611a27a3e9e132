/* Sockets, and the one epoll set that says which are ready. */
#ifndef SL_TRANSPORT_TCP_SOCKET_H
#define SL_TRANSPORT_TCP_SOCKET_H
#include "base/settings.h"
#include "base/status.h"

#include <stdbool.h>
#include <sys/epoll.h>

/* It stays put while it is watched. */
struct sl_socket {
    int fd;
    uint32_t events; /* Zero while it is not in the set. */
    void (*on_ready)(struct sl_socket *socket, uint32_t events);
};

extern int sl_epoll_fd;

sl_status sl_sockets_start(void);
void sl_sockets_stop(void);

void sl_socket_watch(struct sl_socket *socket, uint32_t events);

/* Unwatches it and gives up its descriptor, which is then the caller's. */
int sl_socket_release(struct sl_socket *socket);
void sl_socket_close(struct sl_socket *socket);

/* Runs on_ready for one socket, in turn. One, because that may close others. */
bool sl_sockets_poll(void);

/* Sends at once, and has the kernel notice when the other host falls silent. The kernel there
 * answers for its process, so a busy rank is never taken for a lost one. */
void sl_socket_configure(int fd);

/* True if data or probes have gone unanswered for most of SLUICE_PEER_TIMEOUT. The kernel's own
 * limit on that, TCP_USER_TIMEOUT, also ends a connection whose reader is merely busy. */
bool sl_socket_is_unanswered(int fd);

#endif
