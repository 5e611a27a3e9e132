/* Ranks that chose differently would hang, so rank 0's tuning table, SLUICE_ALGORITHM and
 * SLUICE_REPRODUCIBLE are everyone's. They travel through the launcher, which opens no connection.
 * With them go the job's number, and whether it is reported and traced. */
#ifndef SL_MPI_COLL_CHOICE_SHARE_H
#define SL_MPI_COLL_CHOICE_SHARE_H
#include "base/status.h"

/* Every rank calls both, with a barrier of the launcher between them. */
sl_status sl_choices_publish(void);
sl_status sl_choices_adopt(void);

#endif
