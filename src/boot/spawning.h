/* Between a process that spawns a job and the mpiexec that it runs for that.
 *
 * mpiexec has SL_SPAWN_OPTION for its one argument, and a socket for its standard input. Over that
 * come a 64-bit length and the orders, a row of strings that each end with a zero byte:
 *
 *     the parent's port, the universe's size or 0, the process whose CPUs to use, how many programs
 *     for each program: ranks, directory, hosts, hostfile, its words, its variables
 *
 * A list is a count and its items, and an empty string means that nothing is given. If the job
 * fails, mpiexec sends back the cause. It ends the job when the socket's other end closes. */
#ifndef SL_BOOT_SPAWNING_H
#define SL_BOOT_SPAWNING_H

#define SL_SPAWN_OPTION "--spawned"

#define SL_PARENT_KEY "sluice-parent" /* The port, in the spawned job's store. */

#endif
