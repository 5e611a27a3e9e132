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
    int number, class_number;     /* As the program sees them. */
    sl_status class;              /* SL_NO_CLASS if the number is no error code. */
    const char *text;             /* Set if the code has a string of its own. */
    struct sl_added_error *added; /* Set if the program added it. */
};

/* Writes the message of this thread's latest failure: the call, the class's meaning, the cause. */
void sl_error_compose(sl_status class, const char *call, char text[SL_ERROR_STRING_BYTES]);

/* Makes that the message of a code. */
void sl_error_remember(struct sl_error_code code, const char *call);

/* Writes what is known of any number, and returns the length. */
int sl_error_describe(struct sl_error_code code, char text[SL_ERROR_STRING_BYTES]);

sl_status sl_error_class(struct sl_error_code code, int *class);
sl_status sl_error_string(struct sl_error_code code, char *string, int *length);

#endif
