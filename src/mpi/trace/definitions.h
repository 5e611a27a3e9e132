/* What a trace's events refer to, written when the job ends. */
#ifndef SL_MPI_TRACE_DEFINITIONS_H
#define SL_MPI_TRACE_DEFINITIONS_H
#include "mpi/trace/clocks.h"
#include "mpi/trace/recorder.h"

/* Collective over a copy of the world. The offsets are those at the recording's start and end. A
 * failure of OTF2 is not one of this function: see sl_otf2_failure. */
sl_status sl_write_definitions(OTF2_Archive *archive, const struct sl_recorded *recorded,
                               const struct sl_clock_offset offsets[2], struct sl_comm *comm);

#endif
