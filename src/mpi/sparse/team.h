/* The ranks of a sparse allreduce, each of which may be several processes: its replicas.
 *
 * Replicas are given the same arguments and do the same work. A message goes from every replica of
 * its sender to every replica of its receiver, which waits for all the copies that can still come,
 * and uses one. So nothing is lost, or has to be done again, while each rank has a replica left. */
#ifndef SL_MPI_SPARSE_TEAM_H
#define SL_MPI_SPARSE_TEAM_H
#include "mpi/comm/comm.h"
#include "mpi/p2p/batch.h"

/* It stays put while it is open. */
struct sl_sparse_team {
    struct sl_comm *comm; /* In which rank r's replicas are r, r + size, and so on. */
    int rank, size, replica_count;
    int tag;           /* With one replica, it is for the caller to set. */
    sl_status failure; /* For good, once a transfer has failed. It has no failure text. */
    struct sl_list spares;
};

/* Local. `info` may be NULL. If the key is wrong, the team is open too, with one replica. */
sl_status sl_sparse_team_open(struct sl_sparse_team *team, struct sl_comm *comm,
                              const struct sl_info *info);
void sl_sparse_team_close(struct sl_sparse_team *team);

/* As sl_batch_send and sl_batch_receive, of bytes. */
void sl_sparse_team_send(struct sl_sparse_team *team, struct sl_batch *batch, const void *buffer,
                         size_t bytes, int dest);
void sl_sparse_team_receive(struct sl_sparse_team *team, struct sl_batch *batch, void *buffer,
                            size_t bytes, int source);

/* For a batch that is over: puts in place what it was to receive, or else sets the failure. */
void sl_sparse_team_settle(struct sl_sparse_team *team, struct sl_batch *batch);
void sl_sparse_team_wait(struct sl_sparse_team *team, struct sl_batch *batch);

/* Collective over this rank's replicas: true unless one that is alive has another digest. */
bool sl_sparse_team_replicas_agree(struct sl_sparse_team *team, uint64_t digest);

/* Describes the failure, if there is one, and returns it. */
sl_status sl_sparse_team_status(const struct sl_sparse_team *team);

#endif
