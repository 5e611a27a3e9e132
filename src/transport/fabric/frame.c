#include "transport/fabric/frame.h"

#include <string.h>

static bool suits_its_kind(const struct sl_frame_label *label, size_t payload_bytes)
{
    bool is_bare = label->head_bytes == 0 && label->body_bytes == 0;
    switch (label->kind) {
    case SL_FRAME_FIRST:
        return payload_bytes <= label->body_bytes;
    case SL_FRAME_MORE:
        return is_bare && payload_bytes > 0;
    case SL_FRAME_LOAN:
        return label->body_bytes > 0 && payload_bytes == sizeof(struct sl_frame_loan);
    case SL_FRAME_RETURN:
        return is_bare && payload_bytes == 0;
    default:
        return false;
    }
}

bool sl_frame_decode(const char *bytes, size_t length, int rank_count, struct sl_fabric_frame *out)
{
    struct sl_frame_label label;
    if (length < sizeof label || length > SL_FRAME_BYTES)
        return false;
    memcpy(&label, bytes, sizeof label);
    size_t payload_offset = sizeof label + label.head_bytes;
    if (label.version != SL_FRAME_VERSION || label.sender >= (uint32_t)rank_count ||
        label.handler >= SL_HANDLER_LIMIT || label.head_bytes > SL_HEAD_BYTES ||
        label.body_bytes > PTRDIFF_MAX || payload_offset > length ||
        !suits_its_kind(&label, length - payload_offset))
        return false;
    *out = (struct sl_fabric_frame){label, bytes + sizeof label, bytes + payload_offset,
                                    length - payload_offset};
    return true;
}
