/* Regions: memory that a rank makes at any time, and that the others of its host can map.
 *
 * A region is a stretch of the host's one memfd, beyond the segment. Every rank holds that
 * descriptor, so a number is all that it takes to share a region. The file is sparse, and no place
 * in it is used twice. The caller owns the engine. */
#ifndef SL_TRANSPORT_SHM_REGION_H
#define SL_TRANSPORT_SHM_REGION_H
#include "base/range.h"

/* The place of memory that nobody else can map. */
enum { SL_NO_PLACE = -1 };

struct sl_region {
    struct sl_range range; /* Whole pages. */
    int64_t place;         /* Of its first byte, in the file. */
    unsigned file;         /* Which: a transport that starts again has another. */
    bool is_original;      /* It was made here, not mapped. */
    void *user;            /* For whoever made it; NULL at first. */
};

/* True if the peer can map this rank's regions, whatever carries their messages. */
bool sl_regions_reach(int peer);

/* The same, and no setting has its messages go over a network. */
bool sl_talks_by_shared_memory(int peer);

/* False for a size that the kernel would refuse to malloc. It never refuses a file's pages. */
bool sl_region_could_hold(int64_t bytes);

size_t sl_page_bytes(void);

/* Zeroed memory, aligned to a page and to this power of two. It has no place if the rank is alone
 * on its host, or the file may not grow (ulimit -f). Returns NULL, with errno, if there is none. */
struct sl_region *sl_region_create(size_t bytes, size_t alignment);

/* The pages that hold these bytes of a peer's region. It fails likewise. */
struct sl_region *sl_region_map(int64_t place, size_t bytes, size_t alignment);

/* Closing an original frees the memory, under whoever still maps it. Takes NULL too. */
void sl_region_close(struct sl_region *region);

/* For a child of fork, which need not own the engine: from now on, its writes stay its own. Pages
 * that it has not written still follow the file. Does nothing once the file is closed. */
void sl_region_make_private(struct sl_region *region);

static inline char *sl_region_start(const struct sl_region *region)
{
    return (char *)region->range.start;
}

/* The open region that holds this address, or NULL. */
struct sl_region *sl_region_at(const void *address);

/* Where a peer finds these bytes, or SL_NO_PLACE. */
int64_t sl_place_of(const void *address, size_t bytes);

/* The file is being closed. Regions that are open stay usable, but cannot be shared any more. */
void sl_regions_lose_places(void);

#endif
