#include "base/memory.h"

#include "base/logbook.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void sl_die_for_memory(double bytes)
{
    char text[SL_FAILURE_TEXT_BYTES] = "out of memory";
    if (bytes > 0)
        snprintf(text, sizeof text, "out of memory: cannot allocate %.0f bytes", bytes);
    sl_logbook_fail(SL_CAUSE_OUT_OF_MEMORY, -1, text);
    sl_die("%s", text);
}

static void *require(void *memory, size_t count, size_t item_bytes)
{
    if (SL_UNLIKELY(!memory))
        sl_die_for_memory((double)count * (double)item_bytes);
    return memory;
}

void *sl_alloc(size_t bytes)
{
    return require(malloc(SL_MAX(bytes, 1)), bytes, 1);
}

void *sl_alloc_zeroed(size_t count, size_t item_bytes)
{
    return require(calloc(SL_MAX(count, 1), item_bytes), count, item_bytes);
}

void *sl_resize(void *array, size_t count, size_t item_bytes)
{
    return require(reallocarray(array, SL_MAX(count, 1), item_bytes), count, item_bytes);
}

void *sl_grow_zeroed(void *array, int old_count, int count, size_t item_bytes)
{
    char *grown = sl_resize(array, (size_t)count, item_bytes);
    memset(grown + (size_t)old_count * item_bytes, 0, (size_t)(count - old_count) * item_bytes);
    return grown;
}

char *sl_copy_text(const char *text)
{
    size_t bytes = strlen(text) + 1;
    return memcpy(sl_alloc(bytes), text, bytes);
}

char *sl_vformat(const char *format, va_list arguments)
{
    char *text;
    if (vasprintf(&text, format, arguments) < 0)
        sl_die_for_memory(0);
    return text;
}

char *sl_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = sl_vformat(format, arguments);
    va_end(arguments);
    return text;
}
