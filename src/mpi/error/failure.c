#include "mpi/error/failure.h"

#include <stdio.h>

struct sl_failure sl_failure_of(sl_status status)
{
    struct sl_failure failure = {.status = status};
    if (status != SL_OK)
        snprintf(failure.text, sizeof failure.text, "%s", sl_failure_text());
    return failure;
}

void sl_failure_keep(struct sl_failure *failure, sl_status status)
{
    if (status != SL_OK && failure->status == SL_OK)
        *failure = sl_failure_of(status);
}

sl_status sl_failure_recall(const struct sl_failure *failure)
{
    return failure->status == SL_OK ? SL_OK : sl_fail(failure->status, "%s", failure->text);
}
