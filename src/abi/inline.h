/* The functions that api/ flags as hot are generated into a file of their own, where every check
 * is inlined. Elsewhere the compiler chooses, which keeps the library small. */
#ifndef SL_ABI_INLINE_H
#define SL_ABI_INLINE_H
#include "base/compiler.h"

#ifdef ABI_HOT
#define ABI_INLINE SL_INLINE
#else
#define ABI_INLINE static inline
#endif

#endif
