/* MPI_Alloc_mem. Its memory lies in regions, so a window over it can be reached with loads and
 * stores by the other ranks of the host. */
#ifndef SL_MPI_RMA_MEMORY_H
#define SL_MPI_RMA_MEMORY_H
#include "mpi/info/info.h"

/* The alignment that the hints ask for: a power of two, and at least a cache line. */
size_t sl_hinted_alignment(const struct sl_info *info);

sl_status sl_alloc_mem(sl_count bytes, const struct sl_info *info, void **base);

/* Takes NULL. Any other address that sl_alloc_mem did not give is SL_ERR_BASE. */
sl_status sl_free_mem(void *base);

#endif
