/* From a socket to a connection: both sides of the handshake that tcp/wire.h shows. Until it is
 * over, whatever goes wrong with a socket merely closes it. */
#ifndef SL_TRANSPORT_TCP_HANDSHAKE_H
#define SL_TRANSPORT_TCP_HANDSHAKE_H
#include "transport/address.h"
#include "transport/tcp/connection.h"

sl_status sl_listen(uint16_t *port);
int sl_listener_fd(void);

/* Opens a second listener, which is `fd`. */
sl_status sl_listen_for_outsiders(int *fd, uint16_t *port);

/* A listening socket that does not block: on every interface, or on loopback alone. */
sl_status sl_open_listener(bool is_wide, int *fd, uint16_t *port);

void sl_drop_handshakes_with(int peer);
void sl_handshakes_stop(void);

/* What has come of one try at an address. It stays put while `is_under_way`. */
struct sl_attempt {
    bool is_under_way;
    bool has_connected; /* Somebody listens there, and may just be busy. */
    const char *failure;
};

/* `attempt` may be NULL. */
void sl_dial(int peer, const struct sl_candidate *candidate, int stripe,
             struct sl_attempt *attempt);

/* Closes this rank's own tries at the peer's main connection. */
void sl_abandon_dials(int peer);

/* True if the peer has proved itself on a socket, and is about to say which one it keeps. */
bool sl_awaits_verdict(int peer);

/* Drops the sockets that have been accepted and have proved nothing in time, and those whose host
 * has fallen silent. */
void sl_drop_slow_callers(int64_t now_ns);

#endif
