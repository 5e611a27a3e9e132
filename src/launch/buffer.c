#include "launch/buffer.h"

#include <stdlib.h>
#include <string.h>

char *sl_buffer_reserve(struct sl_buffer *buffer, size_t length)
{
    size_t consumed = buffer->storage ? (size_t)(buffer->bytes - buffer->storage) : 0;
    if (buffer->storage && consumed + buffer->length + length <= buffer->capacity)
        return buffer->bytes + buffer->length;
    if (consumed > 0)
        memmove(buffer->storage, buffer->bytes, buffer->length);
    /* Slack as large as the contents pays for the next move. */
    size_t wanted = 2 * buffer->length + length;
    if (!buffer->storage || buffer->capacity < wanted) {
        buffer->storage = sl_resize(buffer->storage, wanted, 1);
        buffer->capacity = wanted;
    }
    buffer->bytes = buffer->storage;
    return buffer->bytes + buffer->length;
}

void sl_buffer_append(struct sl_buffer *buffer, const void *bytes, size_t length)
{
    if (length == 0)
        return;
    memcpy(sl_buffer_reserve(buffer, length), bytes, length);
    buffer->length += length;
}

void sl_buffer_consume(struct sl_buffer *buffer, size_t length)
{
    buffer->length -= length;
    buffer->bytes = buffer->length > 0 ? buffer->bytes + length : buffer->storage;
}

void sl_buffer_clear(struct sl_buffer *buffer)
{
    free(buffer->storage);
    *buffer = (struct sl_buffer){0};
}
