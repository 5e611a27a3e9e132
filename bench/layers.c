/* Layering efficiency, as in the Fast Messages papers: MPI's bandwidth over that of the stream
 * layer under it, for the same traffic between the same buffers. */
#include "bench.h"

#include <sluice.h>
#include <stdint.h>
#include <stdio.h>

enum { CHANNEL = 0, TURNS = 21 };

static int received;

static void count_message(sluice_stream *stream, void *context)
{
    (void)stream, (void)context;
    received++;
}

static void place_message(sluice_stream *stream, void *context)
{
    size_t bytes = sluice_remaining(stream);
    sluice_receive(stream, in + (size_t)received * bytes, bytes, count_message, context);
}

static void extract_messages(int count)
{
    while (received < count)
        sluice_extract(SIZE_MAX, 1, NULL);
    received = 0;
}

static int raw_window(int bytes)
{
    int window = window_for(bytes);
    if (rank == 0) {
        for (int i = 0; i < window; i++)
            sluice_send(1, CHANNEL, &(sluice_piece){out + (ptrdiff_t)i * bytes, (size_t)bytes}, 1);
        extract_messages(1);
    } else {
        extract_messages(window);
        sluice_send(0, CHANNEL, NULL, 0);
    }
    return window;
}

/* The two take turns, so that a change in the machine's speed meets both alike. */
static void print_row(int bytes)
{
    long steps = steps_for_a_batch(pair, raw_window, bytes);
    double raw[TURNS], mpi[TURNS], ratios[TURNS];
    for (int turn = 0; turn < TURNS; turn++) {
        raw[turn] = time_batch(pair, raw_window, bytes, steps);
        mpi[turn] = time_batch(pair, stream_window, bytes, steps);
        ratios[turn] = raw[turn] / mpi[turn];
    }
    if (rank == 0)
        printf("%10d %12.2f %12.2f %10.0f%%\n", bytes, 1e-9 * bytes / median(raw, TURNS),
               1e-9 * bytes / median(mpi, TURNS), 100 * median(ratios, TURNS));
}

void bench_layers(void)
{
    if (pair == MPI_COMM_NULL)
        return;
    touch_buffers();
    sluice_listen(CHANNEL, place_message, NULL);
    if (rank == 0)
        printf("%10s %12s %12s %11s\n", "bytes", "stream GB/s", "MPI GB/s", "efficiency");
    for (int bytes = 16; bytes <= 4 * MIB; bytes *= 4)
        print_row(bytes);
}
