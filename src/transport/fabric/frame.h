/* What one libfabric message holds: a label, a head and a payload. No I/O and no state.
 *
 * Numbers are in the hosts' byte order, which the ranks of a job share. */
#ifndef SL_TRANSPORT_FABRIC_FRAME_H
#define SL_TRANSPORT_FABRIC_FRAME_H
#include "transport/transport.h"

enum {
    SL_FRAME_VERSION = 1,
    SL_FRAME_BYTES = 16 * SL_KIB, /* What ofi_rxm sends in one piece. */
    SL_FRAME_TAG_BYTES = 16
};

enum sl_frame_kind {
    SL_FRAME_FIRST, /* A head, and the start of its body or all of it. */
    SL_FRAME_MORE,  /* The next chunk of that body. */
    SL_FRAME_LOAN,  /* A head, and a struct sl_frame_loan for the receiver to read the body from. */
    SL_FRAME_RETURN /* The receiver has finished with the loan. */
};

struct sl_frame_label {
    uint8_t version, kind, handler, head_bytes;
    uint32_t sender;
    uint64_t number; /* Counts the frames from this sender to this receiver. */
    uint64_t body_bytes;
    unsigned char tag[SL_FRAME_TAG_BYTES];
};

struct sl_frame_loan {
    uint64_t address, key;
};

/* It points into the bytes that it was decoded from. */
struct sl_fabric_frame {
    struct sl_frame_label label;
    const char *head, *payload;
    size_t payload_bytes;
};

/* Returns false unless the bytes are a well-formed frame from a rank below `rank_count`. Whether
 * the tag is that rank's is for the caller to check. */
bool sl_frame_decode(const char *bytes, size_t length, int rank_count, struct sl_fabric_frame *out);

#endif
