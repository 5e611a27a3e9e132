/* The packets of the reliable protocol, which carries a stream of bytes each way between two ranks.
 * docs/udp.md describes the exchange. Numbers are in the sender's byte order.
 *
 * A stream has two sorts of bytes, so that a short message can pass through a long one: frames, and
 * bytes of the long body that is under way. A packet has some of the first, then some of the
 * second.
 */
#ifndef SL_POLICY_RELIABLE_PACKET_H
#define SL_POLICY_RELIABLE_PACKET_H
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum sl_packet_kind {
    SL_PACKET_DATA,
    SL_PACKET_ACK,
    SL_PACKET_ASK,  /* For an acknowledgement. Padded, it probes the path's MTU. */
    SL_PACKET_BYE,  /* Its sender needs nothing more. */
    SL_PACKET_CAST, /* Data for several ranks. Empty, it probes whether multicast arrives. */
    SL_PACKET_KINDS
};

enum {
    SL_PACKET_PRIORITY = 3, /* A mask. */
    SL_PACKET_WANTS_ACK = 4,
    SL_PACKET_HAS_MORE = 8, /* Its sender wants a share of the grants. */
    SL_PACKET_JOIN = 16,    /* Multicast packets are about to come. */
    SL_PACKET_FLAGS = 31
};

struct sl_packet_header {
    uint64_t tag;     /* Proves the rest. */
    int64_t stamp_ns; /* The sender's clock. No two of its packets have the same. */
    uint64_t offset;  /* Of the payload in the stream, or in the cast. */
    union {
        uint64_t acked; /* How much of the opposite stream has arrived. */
        uint64_t cast;  /* Which one. */
    };
    int32_t from;
    uint16_t framed_bytes;
    uint8_t kind, flags;
};

enum {
    SL_PACKET_VERSION = 1,
    SL_HEADER_BYTES = sizeof(struct sl_packet_header),
    SL_SAFE_PACKET_BYTES = 1232,    /* What any IPv6 path carries. */
    SL_LARGEST_PACKET_BYTES = 8972, /* In a frame of 9,000 bytes. */
    SL_MOST_RANGES = 64,
    /* What may be under way without a grant: a round trip's worth, and any eager message. */
    SL_UNSCHEDULED_BYTES = 72 << 10,
    SL_LARGEST_GRANT_BYTES = 1 << 20,
    SL_ACK_DELAY_NS = 50000, /* For which an acknowledgement waits for data to ride on. */
};

/* The payload of an ACK, which ends with the last range. */
struct sl_ack {
    int64_t echo_ns;   /* The newest stamp that has arrived, */
    uint32_t delay_ns; /* this long ago. */
    uint32_t grant_bytes;
    uint32_t marked_bytes, validated_bytes; /* These three are since the last ACK. */
    uint32_t probe_bytes;
    uint16_t range_count; /* If it is the most, nothing is said of later bytes. */
    uint16_t hears_casts;
    struct sl_byte_range {
        uint32_t start, end; /* From `acked`. */
    } ranges[SL_MOST_RANGES];
};

static inline size_t sl_ack_bytes(const struct sl_ack *ack)
{
    return offsetof(struct sl_ack, ranges) + ack->range_count * sizeof *ack->ranges;
}

enum sl_mark { SL_UNMARKED, SL_MARKED, SL_VALIDATED };

/* One that has arrived. */
struct sl_packet {
    struct sl_packet_header header;
    const char *payload;
    size_t payload_bytes;
    enum sl_mark mark;
    int64_t arrived_ns;
};

/* Each takes any bytes, and returns false if no rank of a job of this size sends such. */
bool sl_packet_is_sound(const struct sl_packet *packet, int job_size);
bool sl_ack_decode(const struct sl_packet *packet, struct sl_ack *ack);

#endif
