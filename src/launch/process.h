/* What the front and the agents both need as parents and as event loops. */
#ifndef SL_LAUNCH_PROCESS_H
#define SL_LAUNCH_PROCESS_H
#include "base/clock.h"

#include <poll.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Waits for an event, or until sl_now_ns reaches the deadline. */
void sl_poll_until(struct pollfd *watched, int count, int64_t deadline_ns);

/* The number of the next signal on a signalfd that does not block, or 0. */
int sl_take_signal(int signal_fd);

/* Closes a descriptor unless it is -1, and makes it -1. */
void sl_close(int *fd);

struct sl_process {
    pid_t parent;
    uid_t user;
    char state; /* As ps shows it. */
};

/* Returns false if there is no such process. */
bool sl_process_read(pid_t pid, struct sl_process *process);

/* Makes orphaned descendants this process's children, so that none can get out of reach. */
void sl_adopt_orphans(void);

/* Kills and reaps every descendant, except the children that were there before sl_adopt_orphans
 * and those in our own process group: they come from the shell that became mpiexec, as with
 * `> >(tee log)`. */
void sl_kill_descendants(void);

#endif
