/* The name service. A name is seen by its user's processes on the publisher's host and, under our
 * own mpiexec, by the rest of the publisher's job. It lasts no longer than its publisher. */
#ifndef SL_MPI_DYNAMIC_NAMES_H
#define SL_MPI_DYNAMIC_NAMES_H
#include "mpi/types.h"

/* Both fail with SL_ERR_SERVICE: if the name is taken, and unless this process has published it. */
sl_status sl_publish_name(const char *service, const struct sl_info *info, const char *port);
sl_status sl_unpublish_name(const char *service, const struct sl_info *info, const char *port);

/* Fails with SL_ERR_NAME at once, if nobody has published it. */
sl_status sl_lookup_name(const char *service, const struct sl_info *info, char *port);

/* Unpublishes whatever is left. */
void sl_names_stop(void);

#endif
