/* A slab is a region cut into blocks of one size. Short blocks have a power of two for their size,
 * and share slabs; a long one has a slab to itself. Pages that are never touched cost nothing. */
#include "mpi/rma/memory.h"

#include "base/list.h"
#include "base/memory.h"
#include "transport/shm/region.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>

enum { SLAB_BYTES = SL_MIB, SHORT_ORDERS = 21, WORD_BITS = 64, MOST_ALIGNMENT = 1 << 30 };

struct slab {
    struct sl_region *region;
    struct sl_list *list; /* That it is in while it has room; NULL for a long block. */
    struct sl_link link, all_link;
    size_t block_bytes, block_count, used_count;
    size_t full_words; /* At the start of `used`. */
    uint64_t used[];
};

/* By the logarithm of their blocks' size. */
static struct sl_list slabs_with_room[SHORT_ORDERS];

/* Any thread may fork, and should not have to wait for the engine, so these have their own lock. */
static struct sl_list all_slabs;
static pthread_mutex_t all_slabs_mutex = PTHREAD_MUTEX_INITIALIZER;

static void lock_slabs(void)
{
    pthread_mutex_lock(&all_slabs_mutex);
}

static void unlock_slabs(void)
{
    pthread_mutex_unlock(&all_slabs_mutex);
}

/* Programs use this memory as they use malloc's, so a child's writes must not reach its parent.
 * A copy would double the memory in use at every fork, even one that only leads to exec. */
static void part_from_parent(void)
{
    for (struct sl_link *link = all_slabs.first; link; link = link->next)
        sl_region_make_private(SL_CONTAINER_OF(link, struct slab, all_link)->region);
    unlock_slabs();
}

static void list_slab(struct slab *slab)
{
    static bool watches_forks;
    if (!watches_forks)
        watches_forks = pthread_atfork(lock_slabs, unlock_slabs, part_from_parent) == 0;
    lock_slabs();
    sl_list_append(&all_slabs, &slab->all_link);
    unlock_slabs();
}

static void free_slab(struct slab *slab)
{
    if (slab->list)
        sl_list_remove(slab->list, &slab->link);
    lock_slabs();
    sl_list_remove(&all_slabs, &slab->all_link);
    unlock_slabs();
    sl_region_close(slab->region);
    free(slab);
}

size_t sl_hinted_alignment(const struct sl_info *info)
{
    int64_t asked = sl_info_number(info, "mpi_minimum_memory_alignment", 1, MOST_ALIGNMENT, 1);
    return asked > SL_CACHE_LINE && (asked & (asked - 1)) == 0 ? (size_t)asked : SL_CACHE_LINE;
}

static struct slab *new_slab(size_t block_bytes, size_t block_count, size_t alignment)
{
    struct sl_region *region = sl_region_create(block_bytes * block_count, alignment);
    if (!region)
        return NULL;
    size_t words = SL_ROUND_UP(block_count, WORD_BITS) / WORD_BITS;
    struct slab *slab = sl_alloc_zeroed(1, sizeof *slab + words * sizeof *slab->used);
    *slab = (struct slab){.region = region, .block_bytes = block_bytes, .block_count = block_count};
    region->user = slab;
    list_slab(slab);
    return slab;
}

static struct slab *slab_for(size_t bytes, size_t alignment)
{
    int order = WORD_BITS - __builtin_clzll(SL_MAX(bytes, alignment) - 1);
    if (order >= SHORT_ORDERS || alignment > sl_page_bytes())
        return sl_region_could_hold((int64_t)bytes) ? new_slab(SL_MAX(bytes, 1), 1, alignment)
                                                    : NULL;
    struct sl_list *list = &slabs_with_room[order];
    if (list->first)
        return SL_CONTAINER_OF(list->first, struct slab, link);
    struct slab *slab = new_slab((size_t)1 << order, SLAB_BYTES >> order, alignment);
    if (slab) {
        slab->list = list;
        sl_list_append(list, &slab->link);
    }
    return slab;
}

sl_status sl_alloc_mem(sl_count bytes, const struct sl_info *info, void **base)
{
    struct slab *slab = slab_for((size_t)bytes, sl_hinted_alignment(info));
    if (!slab)
        return sl_fail(SL_ERR_NO_MEM, "size is %" PRId64 ", more than can be allocated", bytes);
    while (slab->used[slab->full_words] == UINT64_MAX)
        slab->full_words++;
    uint64_t *word = &slab->used[slab->full_words];
    size_t bit = (size_t)__builtin_ctzll(~*word);
    *word |= UINT64_C(1) << bit;
    if (++slab->used_count == slab->block_count && slab->list)
        sl_list_remove(slab->list, &slab->link);
    *base =
        sl_region_start(slab->region) + (slab->full_words * WORD_BITS + bit) * slab->block_bytes;
    return SL_OK;
}

/* Returns false if no block in use starts there. */
static bool mark_free(struct slab *slab, const char *base)
{
    size_t offset = (size_t)(base - sl_region_start(slab->region));
    size_t block = offset / slab->block_bytes, word = block / WORD_BITS;
    uint64_t bit = UINT64_C(1) << block % WORD_BITS;
    if (offset % slab->block_bytes != 0 || block >= slab->block_count || !(slab->used[word] & bit))
        return false;
    slab->used[word] &= ~bit;
    slab->full_words = SL_MIN(slab->full_words, word);
    return true;
}

sl_status sl_free_mem(void *base)
{
    if (!base)
        return SL_OK;
    struct sl_region *region = sl_region_at(base);
    struct slab *slab = region ? region->user : NULL;
    if (!slab || !mark_free(slab, base))
        return sl_fail(SL_ERR_BASE, "base is %p, which is not from MPI_Alloc_mem or is freed",
                       base);
    struct sl_list *list = slab->list;
    if (slab->used_count-- == slab->block_count && list)
        sl_list_append(list, &slab->link);
    /* A size's last slab stays, so that allocating and freeing in turn makes no system call. */
    if (slab->used_count == 0 && (!list || list->first != list->last))
        free_slab(slab);
    return SL_OK;
}
