/* How a trace says which of Sluice's conventions it follows. docs/tracing.md has them. */
#ifndef SL_MPI_TRACE_FORMAT_H
#define SL_MPI_TRACE_FORMAT_H

#define SL_TRACE_VERSION_PROPERTY "SLUICE::TRACE_VERSION"
#define SL_TRACE_VERSION "1"

#endif
