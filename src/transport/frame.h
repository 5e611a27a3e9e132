/* How TCP and UDP mark off messages in a stream of bytes: a frame, the head, the body. A change
 * here needs a new wire version of both. */
#ifndef SL_TRANSPORT_FRAME_H
#define SL_TRANSPORT_FRAME_H
#include "transport/transport.h"

struct sl_frame {
    uint8_t handler, head_bytes;
    uint8_t stripes; /* TCP: a bit for each that carries the body. UDP: how the body travels. */
    uint8_t zeros[5];
    uint64_t body_bytes;
};

/* A long body's head is padded to this, so that the body starts a cache line in the kernel's pages.
 * Some processors copy 15 times slower to a place in a page that is 1 to 31 bytes past the
 * source's, which an unpadded one is for a buffer from malloc. */
enum { SL_PADDED_HEAD_BYTES = SL_CACHE_LINE - sizeof(struct sl_frame) };
_Static_assert((size_t)SL_PADDED_HEAD_BYTES >= SL_HEAD_BYTES, "any head can be padded");

/* Gathers a frame and its head, which may come in any pieces. It starts zeroed. */
struct sl_frame_reader {
    struct sl_frame frame;
    uint64_t head[SL_PADDED_HEAD_BYTES / sizeof(uint64_t)];
    size_t filled_bytes;
};

enum sl_frame_state { SL_FRAME_PARTIAL, SL_FRAME_WHOLE, SL_FRAME_CORRUPT };

/* Uses bytes from `*next` on, and moves that past them. After a whole one it starts on the next. */
enum sl_frame_state sl_read_frame(struct sl_frame_reader *reader, const char **next,
                                  const char *end);

#endif
