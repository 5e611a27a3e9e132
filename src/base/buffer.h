/* Queues of bytes that grow as needed. */
#ifndef SL_BASE_BUFFER_H
#define SL_BASE_BUFFER_H
#include "base/memory.h"

/* Zeroed, it is empty. */
struct sl_buffer {
    char *bytes; /* The oldest that has not been consumed. */
    size_t length;
    char *storage;
    size_t capacity;
};

/* Returns room for `length` more bytes. Add those that you fill to the buffer's length. */
char *sl_buffer_reserve(struct sl_buffer *buffer, size_t length);

/* The same, but they count as added. */
char *sl_buffer_extend(struct sl_buffer *buffer, size_t length);

void sl_buffer_append(struct sl_buffer *buffer, const void *bytes, size_t length);

/* Drops the oldest bytes. They stay readable until the buffer next grows. */
void sl_buffer_consume(struct sl_buffer *buffer, size_t length);

/* Leaves the buffer empty and holding no memory. */
void sl_buffer_clear(struct sl_buffer *buffer);

#endif
