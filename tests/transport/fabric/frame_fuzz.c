/* Feeds any bytes to the frame decoder. Link with -fsanitize=fuzzer, or call it. */
#include "frame_fuzz.h"

#include "transport/fabric/frame.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t length)
{
    const char *bytes = (const char *)data;
    struct sl_fabric_frame frame;
    if (!sl_frame_decode(bytes, length, FUZZED_RANKS, &frame))
        return 0;
    const struct sl_frame_label *label = &frame.label;
    bool tiles = frame.head == bytes + sizeof *label &&
                 frame.payload == frame.head + label->head_bytes && frame.payload_bytes <= length &&
                 frame.payload + frame.payload_bytes == bytes + length;
    bool is_in_range = label->version == SL_FRAME_VERSION && label->sender < FUZZED_RANKS &&
                       label->handler < SL_HANDLER_LIMIT && label->head_bytes <= SL_HEAD_BYTES &&
                       label->kind <= SL_FRAME_RETURN;
    if (!tiles || !is_in_range ||
        (label->kind == SL_FRAME_FIRST && frame.payload_bytes > label->body_bytes) ||
        (label->kind == SL_FRAME_LOAN && frame.payload_bytes != sizeof(struct sl_frame_loan)))
        abort();
    return 0;
}
