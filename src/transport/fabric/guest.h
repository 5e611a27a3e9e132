/* Keeps libfabric a guest in the program. As they load and open, some of its providers take over
 * signals, start threads that would catch the program's, and open descriptors that survive exec. */
#ifndef SL_TRANSPORT_FABRIC_GUEST_H
#define SL_TRANSPORT_FABRIC_GUEST_H
#include "base/status.h"

/* Runs `work` with signals blocked, which its threads inherit. Then puts back every signal's
 * action, and marks close-on-exec the descriptors that have appeared meanwhile. */
sl_status sl_run_as_guest(sl_status (*work)(void));

#endif
