/* Writing events. Each thread is a location, whose events go to its file a chunk at a time. The
 * location of a thread that has ended passes to the next new one. */
#ifndef SL_MPI_TRACE_RECORDER_H
#define SL_MPI_TRACE_RECORDER_H
#include "mpi/trace/library.h"

enum { SL_EVENT_CHUNK_BYTES = SL_MIB };

/* A call is described when it is over, so what it began with has the time of its last event. */
enum sl_trace_time { SL_AT_ENTRY, SL_AT_PRESENT };

/* The definitions that events of the kind ParameterUnsignedInt refer to. */
enum sl_trace_parameter { SL_PARAMETER_PEER, SL_PARAMETER_BYTES, SL_PARAMETER_PERSISTENT };

/* Writes an event for the calling thread, unless the recording is over or has failed. */
#define SL_RECORD(event, when, ...)                                          \
    do {                                                                     \
        OTF2_TimeStamp stamp_;                                               \
        OTF2_EvtWriter *writer_ = sl_recorder_lock(when, &stamp_);           \
        if (writer_)                                                         \
            sl_otf2.EvtWriter_##event(writer_, NULL, stamp_, ##__VA_ARGS__); \
        sl_recorder_unlock();                                                \
    } while (0)

OTF2_EvtWriter *sl_recorder_lock(enum sl_trace_time when, OTF2_TimeStamp *stamp);
void sl_recorder_unlock(void);

static inline OTF2_LocationRef sl_location_of(int rank, size_t thread)
{
    return (uint64_t)thread << 32 | (uint64_t)rank;
}

/* Before the archive's collective callbacks are set. */
void sl_recorder_prepare(OTF2_Archive *archive);

/* The calling thread becomes thread 0, and has been in its present call since then. */
void sl_recorder_start(int64_t since_ns);

struct sl_recorded {
    int64_t first_ns, last_ns;
    size_t thread_count;
    uint64_t *event_counts; /* Of each thread. The caller frees it. */
};

/* Ends the calls that threads are in, and closes their files. */
struct sl_recorded sl_recorder_stop(void);

#endif
