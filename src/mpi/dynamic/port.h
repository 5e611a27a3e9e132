/* Ports. Each is a listening socket of its own, in whose backlog callers wait for an accept.
 *
 * The handshake is that of transport/tcp/wire.h, on the secret in the port's name. The caller
 * answers the welcome with one byte, and so shows that it has not given up meanwhile. */
#ifndef SL_MPI_DYNAMIC_PORT_H
#define SL_MPI_DYNAMIC_PORT_H
#include "mpi/types.h"
#include "transport/tcp/port_name.h"

enum { SL_PORT_MAGIC = 0x536c5074 };

/* `name` has room for SL_PORT_NAME_BYTES. */
sl_status sl_open_port(const struct sl_info *info, char *name);
sl_status sl_close_port(const char *name);
void sl_ports_stop(void);

/* Fails with SL_ERR_PORT, for NULL too. */
sl_status sl_read_port_name(const char *text, struct sl_port_name *name);

/* Waits for a caller that knows the name, and gives its socket. Fails with SL_ERR_PORT if the port
 * is not open in this process, or once `alarm_fd`, which may be -1, is readable. */
sl_status sl_port_answer(const char *name, int alarm_fd, int *fd);

/* The other side of that. Fails with SL_ERR_PORT; if the port is open, only after `timeout_s`. */
sl_status sl_port_dial(const char *name, int64_t timeout_s, int *fd);

#endif
