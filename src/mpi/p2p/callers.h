/* Which threads may be in MPI, and what follows from that. */
#ifndef SL_MPI_P2P_CALLERS_H
#define SL_MPI_P2P_CALLERS_H
#include "mpi/types.h"

/* From now on, the calls of several threads may overlap. */
void sl_p2p_expect_threads(void);
bool sl_p2p_expects_threads(void);

/* True if no other thread can receive while a call blocks, or none has ever made a call. */
bool sl_p2p_has_one_caller(void);

/* True if the agent may take the steps of a collective whose operation, if any, is this one. */
bool sl_agent_may_reduce(const struct sl_op *op);

#endif
