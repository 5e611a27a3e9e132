/* How much static TLS to reserve for a program under the swap.
 *
 * An audit library makes glibc size static TLS before it has seen the program's libraries, so
 * theirs must fit in a reserve. That comes out of every thread's stack, so it is large only where
 * needed. */
#ifndef SL_LAUNCH_STATIC_TLS_H
#define SL_LAUNCH_STATIC_TLS_H
#include "launch/plan.h"

/* Adds the reserve to the program's GLIBC_TUNABLES, unless the user chose one. Needs its path. */
void sl_static_tls_reserve(struct sl_program *program);

#endif
