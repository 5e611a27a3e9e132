/* What a report needs beyond the counters: when things happened, and the time in each call.
 *
 * One thread at a time uses a recording. Its times are those of sl_now_ns. */
#ifndef SL_MPI_TRAFFIC_RECORDING_H
#define SL_MPI_TRAFFIC_RECORDING_H
#include <stddef.h>
#include <stdint.h>

struct sl_recording;

/* The caller owns the engine. */
struct sl_recording *sl_recording_begin(void);

/* Gives the time since the last sample to the call that was seen then, and notes the present one.
 */
void sl_recording_sample(struct sl_recording *recording, int64_t now_ns);

/* When the present interval ends, and how long it is. */
int64_t sl_recording_due_ns(const struct sl_recording *recording);
int64_t sl_recording_interval_ns(const struct sl_recording *recording);

/* These two end an interval, in this order. The caller owns the engine for the first, and had
 * better not for the second, as a card may take a millisecond to answer. */
void sl_recording_read_counters(struct sl_recording *recording, int64_t now_ns);
void sl_recording_read_ports(struct sl_recording *recording);

/* Frees the recording, and returns its digest, which the caller frees. The caller owns the engine.
 */
void *sl_recording_end(struct sl_recording *recording, size_t *length);

#endif
