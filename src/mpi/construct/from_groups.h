/* Making communicators with no parent. Calls that are under way at once in one process differ in
 * their tags or in their groups. */
#ifndef SL_MPI_CONSTRUCT_FROM_GROUPS_H
#define SL_MPI_CONSTRUCT_FROM_GROUPS_H
#include "mpi/info/info.h"

/* Both give NULL for an empty group, and refuse any other that this process is not in. */
sl_status sl_comm_create_from_group(struct sl_group *group, const char *tag,
                                    const struct sl_info *info, struct sl_errhandler *handler,
                                    struct sl_comm **result);

/* An empty `remote` gives NULL, with no communication. Any other is NULL except at the leader,
 * where alone `remote_leader` counts. */
sl_status sl_intercomm_create_from_groups(struct sl_group *local, int leader,
                                          struct sl_group *remote, int remote_leader,
                                          const char *tag, const struct sl_info *info,
                                          struct sl_errhandler *handler, struct sl_comm **result);

#endif
