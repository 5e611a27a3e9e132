/* However a stream is cut up, it gives the same frames, and each is within its limits. */
#include "frame_reader_fuzz.h"

#include "transport/frame.h"

#include <stdlib.h>

static void require(bool holds)
{
    if (!holds)
        abort();
}

static uint64_t digest_frames(const char *data, size_t size, size_t piece_bytes)
{
    struct sl_frame_reader reader = {0};
    uint64_t digest = 0;
    for (const char *next = data; next < data + size;) {
        const char *end = next + SL_MIN(piece_bytes, (size_t)(data + size - next));
        enum sl_frame_state state = sl_read_frame(&reader, &next, end);
        require(next <= end);
        if (state == SL_FRAME_CORRUPT)
            return ~digest;
        if (state == SL_FRAME_PARTIAL)
            continue;
        const struct sl_frame *frame = &reader.frame;
        require(frame->handler < SL_HANDLER_LIMIT && frame->head_bytes <= SL_PADDED_HEAD_BYTES);
        for (size_t i = 0; i < sizeof *frame + frame->head_bytes; i++)
            digest = digest * 31 + ((const unsigned char *)&reader)[i];
    }
    return digest;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return 0;
    const char *text = (const char *)data;
    require(digest_frames(text, size, size) == digest_frames(text, size, 1 + data[size - 1] % 20));
    return 0;
}
