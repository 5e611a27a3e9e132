/* MPI's calls that involve no other process and no object: clocks, names, addresses. */
#ifndef SL_MPI_ENVIRONMENT_H
#define SL_MPI_ENVIRONMENT_H
#include "mpi/types.h"

/* In seconds. The ranks of one host read the same clock. */
double sl_wtime(void);
double sl_wtick(void);

sl_status sl_get_version(int *version, int *subversion);

/* Neither writes more than this, which is the least room that any ABI promises. */
enum { SL_NAME_BYTES = 128 };
sl_status sl_get_library_version(char *version, int *length);
sl_status sl_get_processor_name(char *name, int *length);

/* The standard leaves this call to profiling libraries, and has MPI itself do nothing. */
sl_status sl_pcontrol(int level);

/* Addresses wrap around, as the machine's do. */
sl_status sl_get_address(const void *location, sl_count *address);
sl_count sl_aint_add(sl_count base, sl_count displacement);
sl_count sl_aint_diff(sl_count first, sl_count second);

sl_status sl_test_cancelled(const struct sl_outcome *outcome, int *cancelled);
sl_status sl_status_set_cancelled(struct sl_outcome *outcome, int cancelled);

#endif
