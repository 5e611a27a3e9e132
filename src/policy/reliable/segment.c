#include "policy/reliable/segment.h"

#include "base/copy.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_SPARE_BYTES = 2 * SL_MIB };

size_t sl_segments_bytes;

/* Stacks of small ones and of others: malloc would return their pages after every burst. */
static struct sl_link *spares[2];
static size_t spare_bytes;

static size_t size_for(size_t room)
{
    return sizeof(struct sl_data_segment) + room;
}

static struct sl_data_segment *pop(struct sl_link **stack)
{
    struct sl_data_segment *segment = SL_CONTAINER_OF(*stack, struct sl_data_segment, link);
    *stack = segment->link.next;
    spare_bytes -= size_for(segment->room);
    return segment;
}

struct sl_data_segment *sl_segment_new(size_t room, uint64_t offset, uint8_t priority)
{
    struct sl_link **stack = &spares[room > SL_SMALL_SEGMENT_BYTES];
    struct sl_data_segment *segment = *stack ? pop(stack) : NULL;
    if (!segment || segment->room != room) {
        free(segment);
        segment = sl_alloc(size_for(room));
    }
    sl_segments_bytes += size_for(room);
    *segment = (struct sl_data_segment){
        .room = (uint16_t)room, .priority = priority, .header.offset = offset};
    return segment;
}

void sl_segment_free(struct sl_data_segment *segment)
{
    sl_segments_bytes -= size_for(segment->room);
    if (spare_bytes >= MOST_SPARE_BYTES) {
        free(segment);
        return;
    }
    struct sl_link **stack = &spares[segment->room > SL_SMALL_SEGMENT_BYTES];
    spare_bytes += size_for(segment->room);
    segment->link.next = *stack;
    *stack = &segment->link;
}

void sl_segments_trim(void)
{
    for (size_t i = 0; i < SL_COUNT_OF(spares); i++)
        while (spares[i])
            free(pop(&spares[i]));
}

void sl_segment_settle(struct sl_data_segment *segment)
{
    if (segment->loan)
        sl_copy(segment->data + segment->header.framed_bytes, segment->loan,
                sl_segment_body_bytes(segment));
    segment->loan = NULL;
}

struct sl_data_segment *sl_segment_split(struct sl_data_segment *segment, uint16_t bytes)
{
    sl_segment_settle(segment);
    struct sl_data_segment *rest =
        sl_segment_new(segment->bytes - bytes, segment->header.offset + bytes, segment->priority);
    rest->bytes = rest->room;
    rest->state = segment->state;
    rest->tries = segment->tries > 0;
    memcpy(rest->data, segment->data + bytes, rest->bytes);
    uint16_t kept = SL_MIN(segment->header.framed_bytes, bytes);
    rest->header.framed_bytes = segment->header.framed_bytes - kept;
    segment->header.framed_bytes = kept;
    segment->bytes = bytes;
    return rest;
}
