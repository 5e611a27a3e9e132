/* Running policy/consensus.h on a communicator. Its messages spend no credit and pass no matching,
 * so neither a flood nor a revocation holds them up. */
#ifndef SL_MPI_FAULT_AGREE_H
#define SL_MPI_FAULT_AGREE_H
#include "mpi/types.h"
#include "policy/consensus.h"

void sl_agreements_start(void);
void sl_agreements_stop(void);

/* Collective over the members that have not failed, of both groups if there are two. On return,
 * the failures that the decision counts are known here too. */
struct sl_ruling sl_decide(struct sl_comm *comm, struct sl_ruling own);

/* After sl_failure_count has risen. */
void sl_agreements_note_failures(void);

#endif
