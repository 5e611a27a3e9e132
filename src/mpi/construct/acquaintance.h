/* Getting to know the processes of other jobs, and forgetting them. Nothing here communicates.
 *
 * An outsider keeps its peer number while a group has it, or a connection to it is open. This
 * process needs it while they share a communicator that has not been disconnected. */
#ifndef SL_MPI_CONSTRUCT_ACQUAINTANCE_H
#define SL_MPI_CONSTRUCT_ACQUAINTANCE_H
#include "mpi/comm/group.h"
#include "transport/outsider.h"

/* Gives a process a number if it has none, for which the engine has been opened up. The caller puts
 * it in a group before anything waits. */
int sl_peer_for(struct sl_identity identity);

/* Takes the card of each member, in rank order. */
void sl_take_cards(const struct sl_group *group, const struct sl_card *cards);

/* Frees the numbers that are no longer in use. */
void sl_forget_outsiders(void);

#endif
