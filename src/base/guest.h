/* Keeps libfabric and libpmix guests in the program. They take over signals, start threads that
 * would catch the program's, and open descriptors that survive exec. */
#ifndef SL_BASE_GUEST_H
#define SL_BASE_GUEST_H
#include "base/status.h"

#include <pthread.h>
#include <stdbool.h>

/* Begins the name of each thread that is not the program's, and so will never call MPI. */
#define SL_OWN_THREAD_PREFIX "sluice-"
enum { SL_THREAD_NAME_BYTES = 16 };

/* Runs `work` with signals blocked and under such a name, both of which its threads inherit. Then
 * puts back every signal's action, and marks close-on-exec the descriptors that have appeared. */
sl_status sl_run_as_guest(sl_status (*work)(void));

/* For those that appear later: marks the descriptors that `is_guests` recognises. */
void sl_close_on_exec_if(bool (*is_guests)(int fd, void *context), void *context);

/* Starts a thread of the library's, which gets none of the program's signals. Its name begins with
 * SL_OWN_THREAD_PREFIX. Returns as pthread_create does. */
int sl_start_own_thread(pthread_t *thread, const char *name, void *(*run)(void *), void *argument);

#endif
