/* Connecting groups of processes that share no communicator, and parting them again.
 * A port's name and an info count only at the root, whose failure is every member's. */
#ifndef SL_MPI_DYNAMIC_CONNECT_H
#define SL_MPI_DYNAMIC_CONNECT_H
#include "mpi/types.h"

sl_status sl_comm_accept(const char *port, const struct sl_info *info, int root,
                         struct sl_comm *comm, struct sl_comm **result);
sl_status sl_comm_connect(const char *port, const struct sl_info *info, int root,
                          struct sl_comm *comm, struct sl_comm **result);

/* Leaves the socket as it was, with nothing of ours unread. */
sl_status sl_comm_join(int fd, struct sl_comm **result);

/* Stores NULL. From then on, this communicator no longer ties its members' fates together. */
sl_status sl_comm_disconnect(struct sl_comm **handle);

/* As sl_meet, over the root's socket to a port, which it closes. */
sl_status sl_meet_at_port(struct sl_comm *comm, int root, sl_status opening, int fd,
                          bool is_accepting, struct sl_comm **result);

#endif
