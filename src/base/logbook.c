#include "base/logbook.h"

#include "base/clock.h"

#include <stdio.h>

struct sl_logbook sl_logbook;
void (*sl_logbook_refresh)(void);

void sl_logbook_fail(enum sl_cause cause, int peer, const char *text)
{
    struct sl_logged_failure *failure = &sl_logbook.failure;
    if (failure->cause != SL_NO_FAILURE)
        return;
    failure->at_ns = sl_now_ns();
    failure->peer = peer;
    snprintf(failure->text, sizeof failure->text, "%s", text);
    if (sl_logbook_refresh)
        sl_logbook_refresh();
    sl_logbook.frozen = sl_logbook.now;
    failure->cause = (int32_t)cause;
}
