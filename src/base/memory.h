/* Allocation for the library's own bookkeeping.
 *
 * These end the process when memory runs out: a handler that cannot store a message, or a rank
 * that drops out of a collective, has no way to go on. Memory whose size the user chooses freely
 * comes from malloc, and its lack is SL_ERR_NO_MEM. Release with free. */
#ifndef SL_BASE_MEMORY_H
#define SL_BASE_MEMORY_H
#include "base/compiler.h"

#include <stdarg.h>

void *sl_alloc(size_t bytes) __attribute__((malloc, returns_nonnull));
void *sl_alloc_zeroed(size_t count, size_t item_bytes) __attribute__((malloc, returns_nonnull));
void *sl_resize(void *array, size_t count, size_t item_bytes) __attribute__((returns_nonnull));
/* As sl_resize, for a longer array whose new items are zero. */
void *sl_grow_zeroed(void *array, int old_count, int count, size_t item_bytes)
    __attribute__((returns_nonnull));
char *sl_copy_text(const char *text) __attribute__((malloc, returns_nonnull));
char *sl_format(const char *format, ...) SL_PRINTF(1) __attribute__((returns_nonnull));
char *sl_vformat(const char *format, va_list arguments) __attribute__((returns_nonnull));

/* For memory that comes from elsewhere. `bytes` is 0 if it is not known. */
_Noreturn void sl_die_for_memory(double bytes) __attribute__((cold));

#endif
