/* Error codes, and the messages that they carry.
 *
 * An ABI numbers the codes. The messages of the latest SL_KEPT_MESSAGES failures are kept; an
 * older code keeps its class, and its string is then the meaning of that class. */
#ifndef SL_MPI_ERROR_CODES_H
#define SL_MPI_ERROR_CODES_H
#include "mpi/types.h"

enum { SL_KEPT_MESSAGES = 64, SL_ERROR_STRING_BYTES = 512 };

#define SL_NO_CLASS SL_STATUS_COUNT

struct sl_error_code {
    int number;      /* As the program sees it. */
    sl_status class; /* SL_NO_CLASS if the number is no error code. */
};

/* Makes this thread's failure text, after the name of the call, the message of a code. */
void sl_error_remember(struct sl_error_code code, const char *call);

/* Writes what is known of any number, and returns the length. */
int sl_error_describe(struct sl_error_code code, char text[SL_ERROR_STRING_BYTES]);

sl_status sl_error_class(struct sl_error_code code, sl_status *class);
sl_status sl_error_string(struct sl_error_code code, char *string, int *length);

#endif
