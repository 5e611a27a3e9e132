#include "launch/roll_keeper.h"

#include "launch/environment.h"
#include "launch/rank.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct sl_roll *sl_roll_create(const struct sl_plan *plan)
{
    if (!plan->survives)
        return NULL;
    size_t bytes = sl_roll_bytes(plan->rank_count);
    int file = memfd_create("sluice-roll", MFD_CLOEXEC);
    int inherited = file < 0 ? file : fcntl(file, F_DUPFD, SL_LOWEST_INHERITED_FD);
    struct sl_roll *roll = MAP_FAILED;
    if (inherited >= 0 && ftruncate(file, (off_t)bytes) == 0)
        roll = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (roll == MAP_FAILED)
        sl_die("mpiexec cannot share a list of failed ranks: %s", strerror(errno));
    close(file);
    for (int i = 0; i < plan->program_count; i++)
        sl_environment_format(&plan->programs[i].environment, SL_ROLL_VARIABLE "=%d", inherited);
    return roll;
}

void sl_roll_enter(struct sl_roll *roll, const struct sl_link_message *message)
{
    if (message->kind == SL_VOTED) {
        roll->votes = (roll->votes | 1) + 1 + (uint32_t)message->value;
        return;
    }
    roll->dead[roll->dead_count] = message->rank;
    roll->dead_count++;
}
