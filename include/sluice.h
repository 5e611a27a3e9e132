/* Sluice's message streams: the layer under MPI, for runtimes and libraries that need no matching.
 *
 * A sender gathers a message from pieces. At the receiver a chain of steps takes it apart: each
 * says where the next bytes land and which step follows them. A step can thus read a header and
 * then send the payload straight to its place, with no staging copy.
 *
 * Streams work from MPI_Init to MPI_Finalize, between the ranks of MPI_COMM_WORLD, under the
 * program's thread level. Messages from one rank to another arrive reliably and in order. Steps
 * run only within sluice_extract and sluice_send, and of this library they may call only the
 * functions that take a stream. A message that comes during an MPI call is kept, within the same
 * budget as MPI's unexpected messages. */
#ifndef SLUICE_H
#define SLUICE_H
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SLUICE_CHANNELS 64

/* Functions that return an int give one of these. */
#define SLUICE_SUCCESS 0
#define SLUICE_FAILURE (-1)

/* Says why this thread's latest call failed. */
const char *sluice_failure(void);

/* A message that is being received. It is valid within a step. */
typedef struct sluice_stream sluice_stream;

typedef void sluice_step(sluice_stream *stream, void *context);

/* Sets the first step for the messages of a channel, from 0 to SLUICE_CHANNELS - 1. A message
 * that is extracted while its channel has no step ends the job. */
int sluice_listen(int channel, sluice_step *first, void *context);

typedef struct sluice_piece {
    const void *start;
    size_t bytes;
} sluice_piece;

/* Sends the pieces as one message, and returns when they may be reused. While it waits for the
 * receiver's credit it extracts, so that two ranks may send to each other at once. */
int sluice_send(int rank, int channel, const sluice_piece *pieces, int piece_count);

/* Runs steps on what has arrived until `budget_bytes` are used up, and stores how many were. The
 * last packet is used whole, so the budget may be passed by up to 64 KiB. With `wait` set, it
 * first waits for something to arrive. `extracted_bytes` may be NULL. */
int sluice_extract(size_t budget_bytes, int wait, size_t *extracted_bytes);

/* Within a step: the message's next `bytes` go to `place`, and then `next` runs, unless it is
 * NULL. When a step returns without this call, the rest of the message is dropped. */
int sluice_receive(sluice_stream *stream, void *place, size_t bytes, sluice_step *next,
                   void *context);

/* The rank that sent the message, and the bytes of it that no step has placed yet. */
int sluice_source(const sluice_stream *stream);
size_t sluice_remaining(const sluice_stream *stream);

#ifdef __cplusplus
}
#endif
#endif
