#include "base/flush.h"

#include "base/compiler.h"
#include "base/guest.h"

#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <time.h>

enum { PATIENCE_S = 3, STANDARD_OUTPUT_UNIT = 6, USUAL_UNITS = 1024 };

void sl_flush_streams(void)
{
    int locking = __fsetlocking(stdin, FSETLOCKING_BYCALLER);
    fflush(NULL);
    __fsetlocking(stdin, locking);
}

static void *flush_streams(void *unused SL_UNUSED)
{
    sl_flush_streams();
    return NULL;
}

/* With NULL, gfortran begins at the standard units, which are the likeliest to be locked. It leaves
 * out the negative ones of NEWUNIT, and so must we: flushing one that internal I/O has used
 * crashes. */
static void *flush_fortran_units(void *unused SL_UNUSED)
{
    void (*flush)(int32_t * unit) = dlsym(RTLD_DEFAULT, "_gfortran_flush_i4");
    if (!flush)
        return NULL;
    for (int32_t unit = USUAL_UNITS; unit >= STANDARD_OUTPUT_UNIT; unit--)
        flush(&unit);
    flush(NULL);
    return NULL;
}

/* A stream or unit may be locked for good: by a reader, or by the statement that has failed. */
void sl_flush_for_the_last_time(void)
{
    fflush(stdout);
    fflush(stderr);
    struct timespec limit;
    clock_gettime(CLOCK_REALTIME, &limit);
    limit.tv_sec += PATIENCE_S;
    pthread_t of_streams, of_units;
    if (sl_start_own_thread(&of_streams, "sluice-flush", flush_streams, NULL) != 0) {
        sl_flush_streams();
        return;
    }
    if (sl_start_own_thread(&of_units, "sluice-flush", flush_fortran_units, NULL) == 0)
        pthread_timedjoin_np(of_units, NULL, &limit);
    pthread_timedjoin_np(of_streams, NULL, &limit);
}
