#include "transport/frame.h"

#include "base/copy.h"

/* No address space holds a longer body. */
#define MOST_BODY_BYTES (UINT64_C(1) << 56)

/* Returns true once `wanted` bytes are there. */
static bool fill(struct sl_frame_reader *reader, size_t wanted, const char **next, const char *end)
{
    if (reader->filled_bytes >= wanted)
        return true;
    size_t bytes = SL_MIN(wanted - reader->filled_bytes, (size_t)(end - *next));
    sl_copy_short((char *)reader + reader->filled_bytes, *next, bytes);
    reader->filled_bytes += bytes;
    *next += bytes;
    return reader->filled_bytes == wanted;
}

static bool is_sound(const struct sl_frame *frame)
{
    return frame->handler < SL_HANDLER_LIMIT && frame->head_bytes <= SL_PADDED_HEAD_BYTES &&
           frame->body_bytes <= MOST_BODY_BYTES && (!frame->stripes || frame->body_bytes > 0) &&
           memcmp(frame->zeros, (uint8_t[sizeof frame->zeros]){0}, sizeof frame->zeros) == 0;
}

enum sl_frame_state sl_read_frame(struct sl_frame_reader *reader, const char **next,
                                  const char *end)
{
    if (!fill(reader, sizeof reader->frame, next, end))
        return SL_FRAME_PARTIAL;
    if (!is_sound(&reader->frame))
        return SL_FRAME_CORRUPT;
    if (!fill(reader, sizeof reader->frame + reader->frame.head_bytes, next, end))
        return SL_FRAME_PARTIAL;
    reader->filled_bytes = 0;
    return SL_FRAME_WHOLE;
}
