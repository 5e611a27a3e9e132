#include "base/buffer.h"

#include <stdlib.h>
#include <string.h>

SL_NOINLINE static void make_room(struct sl_buffer *buffer, size_t length)
{
    if (buffer->storage && buffer->bytes != buffer->storage)
        memmove(buffer->storage, buffer->bytes, buffer->length);
    /* Slack as large as the contents pays for the next move. */
    size_t wanted = 2 * buffer->length + length;
    if (!buffer->storage || buffer->capacity < wanted) {
        buffer->storage = sl_resize(buffer->storage, wanted, 1);
        buffer->capacity = wanted;
    }
    buffer->bytes = buffer->storage;
}

char *sl_buffer_reserve(struct sl_buffer *buffer, size_t length)
{
    if (SL_UNLIKELY(!buffer->storage ||
                    (size_t)(buffer->bytes - buffer->storage) + buffer->length + length >
                        buffer->capacity))
        make_room(buffer, length);
    return buffer->bytes + buffer->length;
}

char *sl_buffer_extend(struct sl_buffer *buffer, size_t length)
{
    char *room = sl_buffer_reserve(buffer, length);
    buffer->length += length;
    return room;
}

void sl_buffer_append(struct sl_buffer *buffer, const void *bytes, size_t length)
{
    if (length > 0)
        memcpy(sl_buffer_extend(buffer, length), bytes, length);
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
