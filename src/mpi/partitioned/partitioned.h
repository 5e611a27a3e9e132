/* Partitioned communication: a persistent transfer whose parts go as they become ready.
 *
 * The two sides may cut the data differently. They match once, in the order of their init calls,
 * and never match an ordinary send or receive. A send that is longer than its receive is cut short,
 * and the receive fails with SL_ERR_TRUNCATE. */
#ifndef SL_MPI_PARTITIONED_H
#define SL_MPI_PARTITIONED_H
#include "mpi/types.h"

struct sl_info;

void sl_partitioned_start(void);
void sl_partitioned_stop(void);

/* `count` is that of each partition. */
sl_status sl_psend_init(const void *buffer, int partitions, sl_count count,
                        struct sl_datatype *type, int dest, int tag, struct sl_comm *comm,
                        const struct sl_info *info, struct sl_request **request);
sl_status sl_precv_init(void *buffer, int partitions, sl_count count, struct sl_datatype *type,
                        int source, int tag, struct sl_comm *comm, const struct sl_info *info,
                        struct sl_request **request);

/* These never wait. If they refuse one partition, they mark none. */
sl_status sl_pready(int partition, struct sl_request *request);
sl_status sl_pready_range(int lowest, int highest, struct sl_request *request);
sl_status sl_pready_list(int count, const int *partitions, struct sl_request *request);

/* True for a request that is NULL or inactive. */
sl_status sl_parrived(struct sl_request *request, int partition, int *has_arrived);

#endif
