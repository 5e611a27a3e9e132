/* Tasks: requests that are no single send or receive, such as a nonblocking collective.
 *
 * A task's owner begins it, and ends it with sl_task_complete, perhaps from a handler or a chore.
 * The calls that wait, test, start, cancel and free know it only through its class. */
#ifndef SL_MPI_P2P_TASK_H
#define SL_MPI_P2P_TASK_H
#include "mpi/p2p/request.h"

struct sl_need_visitor;

/* Any of these may be NULL. */
struct sl_task_class {
    /* Begins an inactive task. A task that has this is persistent. */
    sl_status (*start)(struct sl_request *task);

    /* For MPI_Cancel. Without it, that is an error. */
    sl_status (*cancel)(struct sl_request *task);

    /* Called whenever the program is told that the task is done. It may change the outcome, and
     * returns the task's failure, described with sl_fail. Without it, the task cannot fail. */
    sl_status (*report)(struct sl_request *task);

    /* Frees the state of a task that is not pending. */
    sl_status (*destroy)(struct sl_request *task);

    /* As in mpi/wait/await.h, while the task has no batch. Without it, they are unknown. */
    void (*visit_needs)(const struct sl_request *task, struct sl_need_visitor *visitor);

    /* If set, MPI_Request_free of a pending task is an error, and this says of what. */
    const char *unfreeable;

    /* Its failures go where those of a call on no object do. */
    bool has_no_comm;
};

static inline bool sl_request_is_task_of(const struct sl_request *request,
                                         const struct sl_task_class *class)
{
    return request->kind == SL_TASK && request->task.class == class;
}

/* An inactive task. It keeps `comm` alive, whose error handler gets its failures. */
struct sl_request *sl_task_new(const struct sl_task_class *class, void *state,
                               struct sl_comm *comm);

/* Makes it pending, with an empty outcome. See also sl_request_leave_to_agent. */
void sl_task_begin(struct sl_request *task);

/* The task may be gone on return. */
void sl_task_complete(struct sl_request *task);

/* What the calls on requests do with a task. */
sl_status sl_task_cancel(struct sl_request *task);
sl_status sl_task_report(struct sl_request *task, struct sl_outcome *outcome);
sl_status sl_task_destroy(struct sl_request *task);
sl_status sl_task_abandon(struct sl_request **place); /* Stores NULL, unless it refuses. */

#endif
