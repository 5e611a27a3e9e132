#include "stream/chore.h"

#include "base/compiler.h"

struct sl_list sl_due_chores;
int sl_running_chores;

bool sl_chores_run(bool is_program)
{
    static SL_THREAD_LOCAL bool is_in_chore;
    for (struct sl_link *link = sl_due_chores.first; link && !is_in_chore; link = link->next) {
        struct sl_chore *chore = SL_CONTAINER_OF(link, struct sl_chore, link);
        if (chore->calls_program && !is_program)
            continue;
        sl_chore_withdraw(chore);
        is_in_chore = true;
        sl_running_chores++;
        chore->run(chore);
        sl_running_chores--;
        is_in_chore = false;
        return true;
    }
    return false;
}
