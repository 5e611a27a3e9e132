/* Starting processes, as a job of their own that is connected to this one. */
#ifndef SL_MPI_DYNAMIC_SPAWN_H
#define SL_MPI_DYNAMIC_SPAWN_H
#include "mpi/types.h"

/* What comes before `root` counts only there, and is checked there: a failure is every member's.
 * `codes` may be NULL. It is written on failure too: with 0 for each process that runs, and with
 * `failed_code` for each that was asked for and does not. */
sl_status sl_comm_spawn(const char *command, char **arguments, int most, struct sl_info *info,
                        int root, struct sl_comm *comm, struct sl_comm **result, int *codes,
                        int failed_code);
sl_status sl_comm_spawn_multiple(int count, char **commands, char ***arguments, const int *most,
                                 struct sl_info *const *infos, int root, struct sl_comm *comm,
                                 struct sl_comm **result, int *codes, int failed_code);

/* Collective over the job, when it starts. Does nothing unless the job was spawned. */
sl_status sl_meet_parents(void);

/* NULL if there is none, or it has been freed or disconnected. */
sl_status sl_comm_get_parent(struct sl_comm **parent);

#endif
