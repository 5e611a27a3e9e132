/* Finding the address that reaches a peer. The candidates are tried best first, each a moment after
 * the one before, and the first on which the peer proves itself wins. */
#ifndef SL_TRANSPORT_TCP_DIAL_H
#define SL_TRANSPORT_TCP_DIAL_H
#include "transport/tcp/connection.h"

/* Begins to connect, unless that has begun. */
void sl_seek_connection(struct sl_connection *connection);

/* The same, to the first rank of the next host, so that the hosts form a ring. */
void sl_seek_next_host(void);

/* Dials a stripe on each of the fastest links, if there are several. Those that fail are not used.
 */
void sl_seek_stripes(const struct sl_connection *connection);

/* Takes every search a step on. Returns when it must next be called, or INT64_MAX. */
int64_t sl_advance_dialling(int64_t now_ns);

void sl_stop_dialling(void);

#endif
