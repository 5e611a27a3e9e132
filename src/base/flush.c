#include "base/flush.h"

#include "base/compiler.h"
#include "base/guest.h"

#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <time.h>

void sl_flush_streams(void)
{
    int locking = __fsetlocking(stdin, FSETLOCKING_BYCALLER);
    fflush(NULL);
    __fsetlocking(stdin, locking);
}

static void *flush_all(void *unused SL_UNUSED)
{
    sl_flush_streams();
    void (*flush_unit)(int32_t * unit) = dlsym(RTLD_DEFAULT, "_gfortran_flush_i4");
    if (flush_unit)
        flush_unit(NULL);
    return NULL;
}

/* A stream or unit may be locked for good: by a reader, or by the very statement that has failed.
 */
void sl_flush_for_the_last_time(void)
{
    fflush(stdout);
    pthread_t flusher;
    if (sl_start_own_thread(&flusher, "sluice-flush", flush_all, NULL) != 0) {
        sl_flush_streams();
        return;
    }
    struct timespec limit;
    clock_gettime(CLOCK_REALTIME, &limit);
    limit.tv_sec++;
    pthread_timedjoin_np(flusher, NULL, &limit);
}
