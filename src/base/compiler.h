/* Hints to the compiler and the processor, and the few macros that every file wants. */
#ifndef SL_BASE_COMPILER_H
#define SL_BASE_COMPILER_H
#include <stddef.h>

#define SL_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define SL_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define SL_INLINE static inline __attribute__((always_inline))
/* On the definition of an external function: link-time optimisation inlines it into all callers. */
#define SL_HOT inline __attribute__((always_inline))
#define SL_NOINLINE __attribute__((noinline))
#define SL_COLD __attribute__((cold, noinline))
#define SL_EXPORT __attribute__((visibility("default")))
#define SL_UNUSED __attribute__((unused))
#define SL_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* One load, where the default model calls the loader. A library opened by dlopen gets this
 * storage from a small reserve, so use it sparingly. */
#define SL_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

#define SL_COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define SL_CONTAINER_OF(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))
#define SL_MIN(a, b) ((a) < (b) ? (a) : (b))
#define SL_MAX(a, b) ((a) > (b) ? (a) : (b))
#define SL_ROUND_UP(value, unit) (((value) + (unit)-1) / (unit) * (unit))

enum { SL_CACHE_LINE = 64, SL_KIB = 1 << 10, SL_MIB = 1 << 20 };

/* Tells the core that this is a spin loop. */
static inline void sl_cpu_relax(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

#endif
