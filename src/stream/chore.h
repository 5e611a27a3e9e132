/* Chores: work that a handler finds, but may not do, because it begins sends and receives or calls
 * the program. The engine does one at the end of each turn. The caller owns the engine. */
#ifndef SL_STREAM_CHORE_H
#define SL_STREAM_CHORE_H
#include "base/list.h"

#include <stdbool.h>

struct sl_chore {
    /* It waits for no message, and may free the chore. No other chore runs meanwhile, unless this
     * one steps out of the engine, as it does to read or write a file. */
    void (*run)(struct sl_chore *chore);
    bool calls_program; /* Or for another reason is not the agent's, but the program's threads'. */
    bool is_due;
    struct sl_link link;
};

extern struct sl_list sl_due_chores;

/* Those that have begun and not ended, in any thread. */
extern int sl_running_chores;

/* Has the chore run once, however often this is called before then. */
static inline void sl_chore_defer(struct sl_chore *chore)
{
    if (!chore->is_due)
        sl_list_append(&sl_due_chores, &chore->link);
    chore->is_due = true;
}

/* Takes back a deferral, if there is one. */
static inline void sl_chore_withdraw(struct sl_chore *chore)
{
    if (chore->is_due)
        sl_list_remove(&sl_due_chores, &chore->link);
    chore->is_due = false;
}

/* Runs the oldest chore that the caller may run. Returns false if there is none. */
bool sl_chores_run(bool is_program);

#endif
