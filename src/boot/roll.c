#include "boot/roll.h"

#include "base/clock.h"
#include "boot/launcher.h"

#include <sys/mman.h>
#include <unistd.h>

enum { MOST_NAPS = 2000, NAP_NS = SL_NS_PER_MS };

const struct sl_roll *sl_roll;

sl_status sl_roll_open(void)
{
    if (sl_roll)
        return SL_OK;
    int fd = sl_boot_variable(SL_ROLL_VARIABLE);
    const void *roll = mmap(NULL, sl_roll_bytes(sl_job.size), PROT_READ, MAP_SHARED, fd, 0);
    if (roll == MAP_FAILED)
        return sl_fail_errno("mpiexec --survive needs a wrapper to leave " SL_ROLL_VARIABLE
                             " set, and that descriptor open");
    close(fd);
    sl_roll = roll;
    return SL_OK;
}

bool sl_roll_has(int rank, int count)
{
    for (int i = 0; i < count; i++)
        if (sl_roll->dead[i] == rank)
            return true;
    return false;
}

bool sl_roll_grows(int count)
{
    for (int naps = 0; naps < MOST_NAPS && sl_roll_count() == count; naps++)
        nanosleep(&(struct timespec){.tv_nsec = NAP_NS}, NULL);
    return sl_roll_count() > count;
}
