/* A failure that is kept, to be reported later, or by another thread or rank. */
#ifndef SL_MPI_ERROR_FAILURE_H
#define SL_MPI_ERROR_FAILURE_H
#include "base/status.h"

/* Zeroed, it is no failure. It holds no pointer, so it can be sent as bytes. */
struct sl_failure {
    sl_status status;
    char text[SL_FAILURE_TEXT_BYTES];
};

/* This thread's latest failure, or none if `status` is SL_OK. */
struct sl_failure sl_failure_of(sl_status status);

/* Keeps this thread's latest failure, unless `status` is SL_OK or there has been one before. */
void sl_failure_keep(struct sl_failure *failure, sl_status status);

/* Makes it this thread's latest failure again, if it is one, and returns its status. */
sl_status sl_failure_recall(const struct sl_failure *failure);

#endif
