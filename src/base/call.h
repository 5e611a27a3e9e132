/* The note of the MPI call that this rank is in, which any thread or process may read.
 *
 * There is one note, and it belongs to the engine's owner. A thread that steps out of the engine
 * puts its own back when it returns, so with several threads in the library the note shows the one
 * that ran last; base/waits.h has all that wait. Calls that take no engine are not noted. */
#ifndef SL_BASE_CALL_H
#define SL_BASE_CALL_H
#include "base/logbook.h"

SL_INLINE struct sl_call_note sl_call_now(void)
{
    return (struct sl_call_note){__atomic_load_n(&sl_logbook.now.call.number, __ATOMIC_RELAXED),
                                 __atomic_load_n(&sl_logbook.now.call.site, __ATOMIC_RELAXED)};
}

SL_INLINE void sl_call_resume(struct sl_call_note call)
{
    __atomic_store_n(&sl_logbook.now.call.site, call.site, __ATOMIC_RELAXED);
    __atomic_store_n(&sl_logbook.now.call.number, call.number, __ATOMIC_RELAXED);
}

/* A binding brackets its work with these. `site` is its return address. */
SL_INLINE void sl_call_begin(uint32_t number, const void *site)
{
    sl_call_resume((struct sl_call_note){number, (uintptr_t)site});
}

SL_INLINE void sl_call_end(void)
{
    __atomic_store_n(&sl_logbook.now.call.number, SL_NO_CALL, __ATOMIC_RELAXED);
}

/* Every number is below this. Numbers are the same in both ABIs, but not in two releases. */
extern const uint32_t sl_call_limit;

/* Such as "MPI_Recv". NULL for SL_NO_CALL, and for what is no call's number. */
const char *sl_call_name(uint32_t number);

#endif
