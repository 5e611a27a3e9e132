#include "transport/shm/region.h"

#include "base/files.h"
#include "base/memory.h"
#include "boot/boot.h"
#include "transport/shm/segment.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>
#include <unistd.h>

static struct sl_ranges regions;
static unsigned current_file;

bool sl_regions_reach(int peer)
{
    return peer < sl_job.size && sl_job.host_of[peer] == sl_job.host_of[sl_job.rank];
}

bool sl_talks_by_shared_memory(int peer)
{
    return sl_regions_reach(peer) && sl_host.rank_of[peer] != SL_NOT_SHARED;
}

bool sl_region_could_hold(int64_t bytes)
{
    struct sysinfo host;
    return sysinfo(&host) == 0 && (uint64_t)bytes / host.mem_unit <= host.totalram + host.totalswap;
}

size_t sl_page_bytes(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

static int64_t take_place(size_t bytes)
{
    if (sl_segment.fd < 0)
        return SL_NO_PLACE;
    size_t place = SL_ROUND_UP(sl_segment.bytes, sl_page_bytes()) +
                   atomic_fetch_add(sl_segment.region_bytes, bytes);
    /* Unlike ftruncate, fallocate never shortens a file that another rank has just made longer. */
    if (!sl_file_may_grow_to(place + bytes) ||
        TEMP_FAILURE_RETRY(fallocate(sl_segment.fd, 0, (off_t)(place + bytes - 1), 1)) != 0)
        return SL_NO_PLACE;
    return (int64_t)place;
}

/* Address space with nothing in it. */
static char *reserve(size_t bytes, size_t alignment)
{
    char *space = mmap(NULL, bytes + alignment, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (space == MAP_FAILED)
        return NULL;
    size_t before = -(uintptr_t)space % alignment;
    if (before > 0)
        munmap(space, before);
    munmap(space + before + bytes, alignment - before);
    return space + before;
}

static struct sl_region *open_region(int64_t place, size_t bytes, size_t alignment)
{
    char *space = NULL;
    if (alignment > sl_page_bytes() && !(space = reserve(bytes, alignment)))
        return NULL;
    int access = PROT_READ | PROT_WRITE, fixed = space ? MAP_FIXED : 0;
    char *start = place == SL_NO_PLACE
                      ? mmap(space, bytes, access, MAP_PRIVATE | MAP_ANONYMOUS | fixed, -1, 0)
                      : mmap(space, bytes, access, MAP_SHARED | fixed, sl_segment.fd, place);
    if (start == MAP_FAILED) {
        if (space)
            munmap(space, bytes);
        return NULL;
    }
    struct sl_region *region = sl_alloc(sizeof *region);
    *region = (struct sl_region){
        .range = {(uintptr_t)start, bytes}, .place = place, .file = current_file};
    sl_ranges_add(&regions, &region->range);
    return region;
}

struct sl_region *sl_region_create(size_t bytes, size_t alignment)
{
    bytes = SL_ROUND_UP(SL_MAX(bytes, 1), sl_page_bytes());
    struct sl_region *region = open_region(take_place(bytes), bytes, alignment);
    if (region)
        region->is_original = true;
    return region;
}

struct sl_region *sl_region_map(int64_t place, size_t bytes, size_t alignment)
{
    size_t page_bytes = sl_page_bytes(), before = (size_t)place % page_bytes;
    return open_region(place - (int64_t)before, SL_ROUND_UP(before + SL_MAX(bytes, 1), page_bytes),
                       alignment);
}

void sl_region_close(struct sl_region *region)
{
    if (!region)
        return;
    if (region->is_original && region->place != SL_NO_PLACE)
        madvise(sl_region_start(region), region->range.bytes, MADV_REMOVE);
    munmap(sl_region_start(region), region->range.bytes);
    sl_ranges_remove(&regions, &region->range);
    free(region);
}

static bool has_place(const struct sl_region *region)
{
    return region->place != SL_NO_PLACE && region->file == current_file;
}

void sl_region_make_private(struct sl_region *region)
{
    if (!has_place(region))
        return;
    if (mmap(sl_region_start(region), region->range.bytes, PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE, sl_segment.fd, region->place) != MAP_FAILED)
        region->place = SL_NO_PLACE;
}

struct sl_region *sl_region_at(const void *address)
{
    struct sl_range *range = sl_ranges_find(&regions, (uintptr_t)address);
    return range ? SL_CONTAINER_OF(range, struct sl_region, range) : NULL;
}

int64_t sl_place_of(const void *address, size_t bytes)
{
    const struct sl_region *region = sl_region_at(address);
    if (!region || !has_place(region))
        return SL_NO_PLACE;
    size_t offset = (uintptr_t)address - region->range.start;
    return bytes <= region->range.bytes - offset ? region->place + (int64_t)offset : SL_NO_PLACE;
}

void sl_regions_lose_places(void)
{
    current_file++;
}
