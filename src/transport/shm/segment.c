#include "transport/shm/segment.h"

#include "base/settings.h"
#include "transport/shm/region.h"
#include "transport/shm/share.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    RING_CELLS = 512,
    INBOX_CIRCLE_BYTES = 512 * SL_KIB,
    /* Lines that have left the reader's own cache by the next lap are twice as quick to write, so
     * a lap is no shorter than that cache. */
    RING_CIRCLE_BYTES = SL_MIB,
    LEAST_CELLS = 4,
    LEAST_CIRCLE_BYTES = SL_KIB,
    PAGE_BYTES = 4 * SL_KIB,
    MOST_RANKS = UINT16_MAX
};

struct sl_segment sl_segment;

static size_t ring_bytes(uint32_t cells, uint32_t circle_bytes)
{
    return SL_APART + cells * sizeof(struct sl_cell) + circle_bytes;
}

static struct sl_ring ring_at(char *array, size_t index, uint32_t cells, uint32_t circle_bytes)
{
    char *start = array + index * ring_bytes(cells, circle_bytes);
    struct sl_cell *first_cell = (struct sl_cell *)(start + SL_APART);
    return (struct sl_ring){.read = (_Atomic struct sl_position *)start,
                            .cells = first_cell,
                            .circle = (char *)(first_cell + cells),
                            .cell_count = cells,
                            .circle_bytes = circle_bytes};
}

struct sl_ring sl_segment_inbox(int receiver)
{
    return ring_at(sl_segment.inboxes, (size_t)receiver, RING_CELLS, INBOX_CIRCLE_BYTES);
}

struct sl_ring sl_segment_ring(int receiver, int number)
{
    size_t index = (size_t)receiver * (size_t)sl_segment.ring_count + (size_t)number;
    return ring_at(sl_segment.rings, index, sl_segment.ring_cells, sl_segment.ring_circle_bytes);
}

/* The static split cuts the same memory into one ring for every rank. */
static void choose_rings(struct sl_segment *segment)
{
    segment->rings_are_static = sl_settings.credits == SL_CREDITS_STATIC;
    segment->ring_count = segment->rings_are_static ? sl_host.size : SL_LENT_RINGS;
    uint32_t parts = 1;
    while (parts < (uint32_t)segment->ring_count)
        parts *= 2;
    segment->ring_cells = SL_MAX(SL_LENT_RINGS * RING_CELLS / parts, LEAST_CELLS);
    segment->ring_circle_bytes =
        SL_MAX(SL_LENT_RINGS * RING_CIRCLE_BYTES / parts, LEAST_CIRCLE_BYTES);
}

/* Returns where the part starts. */
static size_t add_part(struct sl_segment *segment, size_t bytes)
{
    size_t offset = segment->bytes;
    segment->bytes += SL_ROUND_UP(bytes, PAGE_BYTES);
    return offset;
}

sl_status sl_segment_open(size_t annex_bytes)
{
    if (sl_host.size > MOST_RANKS)
        return sl_fail(SL_ERR_OTHER, "the job has %d ranks on one host, and the limit is %d",
                       sl_host.size, MOST_RANKS);
    struct sl_segment segment = {0};
    choose_rings(&segment);
    size_t ranks = (size_t)sl_host.size;
    add_part(&segment, sizeof(struct sl_cpu_count) + ranks * sizeof(struct sl_mailbox));
    size_t region_bytes = add_part(&segment, sizeof *segment.region_bytes);
    size_t cpu_notes = add_part(&segment, CPU_SETSIZE * sizeof(struct sl_cpu_note));
    size_t annex = add_part(&segment, annex_bytes);
    size_t inboxes = add_part(&segment, ranks * ring_bytes(RING_CELLS, INBOX_CIRCLE_BYTES));
    size_t rings =
        add_part(&segment, ranks * (size_t)segment.ring_count *
                               ring_bytes(segment.ring_cells, segment.ring_circle_bytes));
    size_t trays = add_part(&segment, ranks * SL_TRAYS_EACH * SL_TRAY_BYTES);

    int fd;
    sl_status status = sl_share_memory(segment.bytes, (uint8_t)sl_settings.credits, &fd);
    if (status != SL_OK)
        return status;
    segment.start = mmap(NULL, segment.bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (segment.start == MAP_FAILED)
        status = sl_fail_errno("cannot map %zu MiB of shared memory", segment.bytes / SL_MIB);
    segment.fd = status == SL_OK && ranks > 1 ? fcntl(fd, F_DUPFD_CLOEXEC, 0) : -1;
    close(fd);
    if (status != SL_OK)
        return status;
    /* A core dump would touch, and so allocate, every page. */
    madvise(segment.start, segment.bytes, MADV_DONTDUMP);

    segment.cpu_count = (struct sl_cpu_count *)segment.start;
    segment.mailboxes = (struct sl_mailbox *)(segment.cpu_count + 1);
    segment.region_bytes = (_Atomic size_t *)(segment.start + region_bytes);
    segment.cpu_notes = (struct sl_cpu_note *)(segment.start + cpu_notes);
    segment.annex = segment.start + annex;
    segment.inboxes = segment.start + inboxes;
    segment.rings = segment.start + rings;
    segment.trays = segment.start + trays;
    sl_segment = segment;
    return SL_OK;
}

void sl_segment_close(void)
{
    sl_regions_lose_places();
    if (sl_segment.fd >= 0)
        close(sl_segment.fd);
    munmap(sl_segment.start, sl_segment.bytes);
    sl_segment = (struct sl_segment){0};
}
