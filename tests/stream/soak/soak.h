/* The soak: rounds of random operations, between which the ranks sleep, compute and poll, so that
 * the engine keeps changing hands.
 *
 * All ranks draw the same operations and begin them in the same order. One that blocks therefore
 * waits only for the others to get as far, and no round can deadlock. */
#ifndef TESTS_STREAM_SOAK_H
#define TESTS_STREAM_SOAK_H
#include "support/job.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    MOST_STEPS = 12, /* Operations in a round. */
    MOST_BYTES = 2 << 20,
    LONGEST_TRAIN = 64, /* Messages in one of them. */
    MOST_PENDING = 2 * MOST_STEPS * LONGEST_TRAIN
};

/* Chance. Every rank makes the same draws from `common`. A round depends only on the seed and its
 * own number, but for timing. */
extern uint64_t common, own;
void start_draws(uint64_t seed, long round);

/* From 0 to `most`, with each power of two about as likely. */
int draw_length(uint64_t *seed, int most);

/* Up to MOST_BYTES of noise, which is the same on all ranks for the same key. */
const unsigned char *noise(uint64_t key);

/* Sleeps, computes, polls or does nothing. */
void dawdle(void);

/* Memory that holds some bytes of payload in blocks, with gaps that must stay as they are. */
struct buffer {
    unsigned char *memory, *expected;
    size_t extent;
    int bytes, block, stride;
    int count; /* Of `type`, which describes the payload. */
    MPI_Datatype type;
    const char *purpose;
};

struct buffer contiguous_buffer(int bytes, const char *purpose);

/* Of a layout and a kind of datatype that this rank draws. */
struct buffer random_buffer(int bytes, const char *purpose);

/* The payload that it should have when it is checked. To fill is also to expect. */
void buffer_expect(struct buffer *buffer, const unsigned char *payload);
void buffer_fill(struct buffer *buffer, const unsigned char *payload);

void buffer_check(const struct buffer *buffer);
void buffer_check_and_free(struct buffer *buffer);

void exclusive_or(unsigned char *sum, const unsigned char *term, int bytes);

/* Leaves a request, which may be null or persistent, to the end of the round. Its buffer is checked
 * as soon as it is done, and its datatype is freed now. */
void leave_pending(MPI_Request request, struct buffer buffer);

/* Keeps a buffer that is only read until all ranks have ended the round. */
void keep_for_round(struct buffer buffer);

/* Completes and checks all that was left. Collective. */
void end_round(void);

/* The operations. `step` differs for each in a round. */
void begin_messages(int step);
void begin_collective(int step);
void access_window(int step);
void begin_file_access(int step);

/* Collective. Closing checks what they hold. */
void open_windows(void);
void close_windows(void);
void open_files(void);
void close_files(void);

/* Ends the process unless it is called again within a minute. A failure names the round. */
void watch_round(uint64_t seed, long round);
void stop_watching(void);
extern char whereabouts[];

/* What a rank holds between rounds. */
struct holdings {
    long heap_kib, resident_kib, descriptors;
    long requests; /* Plus a constant. */
};

struct holdings count_holdings(void);
void check_growth(struct holdings before, struct holdings after, long rounds_before);

#endif
