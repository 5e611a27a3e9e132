/* How to write long data for another rank of the host.
 *
 * Between cores that share a cache, ordinary stores are fastest. Between dies or sockets, stores
 * that bypass the caches are several times as fast. A virtual machine hides which is the case and
 * changes it at will, so a rank now and then times a load from the other's cache. */
#ifndef SL_TRANSPORT_SHM_DISTANCE_H
#define SL_TRANSPORT_SHM_DISTANCE_H
#include "base/copy.h"

/* Below this, the fence costs more than a bypass saves. */
enum { SL_LEAST_BYPASS_BYTES = 4 * SL_KIB };

/* It starts zeroed. */
struct sl_distance {
    uint32_t runs;   /* The other rank's, when last looked at. */
    uint8_t copies;  /* Since then. */
    bool is_far;     /* Its cache is about as slow to read as memory. */
    bool is_doubted; /* The last look said otherwise. */
};

bool sl_distance_review(struct sl_distance *distance, int rank);

/* Asked once for each copy: true if it should be made by sl_copy_past_caches. */
SL_INLINE bool sl_should_bypass(struct sl_distance *distance, int rank, size_t bytes)
{
    return bytes >= SL_LEAST_BYPASS_BYTES && sl_distance_review(distance, rank);
}

#endif
