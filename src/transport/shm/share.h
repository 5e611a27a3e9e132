/* Giving every rank of a host the same memory. It has no name in any file system, so it goes when
 * its last user does, however that ends, and the size of /dev/shm does not limit it. */
#ifndef SL_TRANSPORT_SHM_SHARE_H
#define SL_TRANSPORT_SHM_SHARE_H
#include "base/status.h"

#include <stdint.h>

/* Gives the launcher what the host's other ranks need. A barrier of the launcher's must follow. */
sl_status sl_share_prepare(void);

/* Collective over the host, or over a job that survives failures. Fails on a rank whose size or
 * layout differs from that of the host's first rank. */
sl_status sl_share_memory(size_t bytes, uint8_t layout, int *fd);

#endif
