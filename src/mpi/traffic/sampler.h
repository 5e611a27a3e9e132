/* The thread that keeps a recording. It looks at the present call hundreds of times a second, and
 * takes the engine only when an interval ends, so the program's calls do nothing for it. */
#ifndef SL_MPI_TRAFFIC_SAMPLER_H
#define SL_MPI_TRAFFIC_SAMPLER_H
#include "base/status.h"
#include "mpi/traffic/recording.h"

/* The caller owns the engine, and leaves the recording alone between the two. */
sl_status sl_sampler_start(struct sl_recording *recording);
void sl_sampler_stop(void);

#endif
