/* The bytes of one packet, which a sender keeps until they are known to have arrived. */
#ifndef SL_POLICY_RELIABLE_SEGMENT_H
#define SL_POLICY_RELIABLE_SEGMENT_H
#include "base/list.h"
#include "policy/reliable/packet.h"

enum sl_segment_state { SL_SEGMENT_UNSENT, SL_SEGMENT_IN_FLIGHT, SL_SEGMENT_LOST };

/* The header and the data are one run of memory, and all of the packet unless there is a loan. */
struct sl_data_segment {
    struct sl_link link;
    const char *loan; /* The body's bytes, while they are only in the caller's memory. */
    uint16_t bytes, room;
    uint8_t state, tries, priority;
    struct sl_packet_header header; /* As it last went. */
    char data[];
};

/* For a segment that is unlikely to be filled. */
enum { SL_SMALL_SEGMENT_BYTES = 256 };

/* The memory of all segments that are in use. */
extern size_t sl_segments_bytes;

struct sl_data_segment *sl_segment_new(size_t room, uint64_t offset, uint8_t priority);
void sl_segment_free(struct sl_data_segment *segment);

/* Some that were freed are kept for reuse, until this. */
void sl_segments_trim(void);

static inline const char *sl_segment_body(const struct sl_data_segment *segment)
{
    return segment->loan ? segment->loan : segment->data + segment->header.framed_bytes;
}

static inline size_t sl_segment_body_bytes(const struct sl_data_segment *segment)
{
    return (size_t)segment->bytes - segment->header.framed_bytes;
}

/* Copies what it has borrowed. */
void sl_segment_settle(struct sl_data_segment *segment);

/* Cuts it to this length, and returns the rest. */
struct sl_data_segment *sl_segment_split(struct sl_data_segment *segment, uint16_t bytes);

#endif
