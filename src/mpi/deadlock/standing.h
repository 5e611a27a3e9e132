/* Whether this rank is blocked, and on whom. Every doubt counts as running. */
#ifndef SL_MPI_DEADLOCK_STANDING_H
#define SL_MPI_DEADLOCK_STANDING_H
#include "mpi/deadlock/mail.h"
#include "mpi/wait/await.h"
#include "policy/wait_for.h"

struct sl_standing {
    uint64_t version; /* Changes whenever the rank sends, or finishes a request or a wait. */
    bool is_blocked;
    bool has_idle_threads; /* Which could yet send. */
    bool is_held_back;     /* By another rank's budget. */
    bool is_finalizing;
    bool was_suspected; /* In these very waits. */
};

/* The votes that this rank has begun, and the waits up to which it has been suspected. */
extern uint32_t sl_finalizing_votes;
extern uint64_t sl_last_suspected_await;

/* While a port is open, a stranger may yet end any wait. */
extern int sl_open_port_count;

/* For the purpose and the suspect of an inquiry. Unless `terms` is NULL, the caller frees them. */
struct sl_standing sl_find_standing(const struct sl_letterhead *inquiry, struct sl_term **terms,
                                    size_t *term_count);

/* Shows each send that this rank needs to go, and that more budget at its receiver would let go. */
void sl_visit_held_back_sends(struct sl_need_visitor *visitor);

#endif
