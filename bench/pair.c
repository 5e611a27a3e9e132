/* Latency, bandwidth and message rate between ranks 0 and 1. */
#include "bench.h"

#include <stdio.h>

enum { WINDOW = 64, LONGEST_BYTES = 4 * MIB };

int window_for(int bytes)
{
    if (bytes > BUFFER_BYTES)
        return 1;
    return bytes > BUFFER_BYTES / WINDOW ? BUFFER_BYTES / bytes : WINDOW;
}

int stream_window(int bytes)
{
    MPI_Request requests[WINDOW];
    int window = window_for(bytes);
    for (int i = 0; i < window; i++)
        if (rank == 0)
            MPI_Isend(out + (ptrdiff_t)i * bytes, bytes, MPI_BYTE, 1, 0, pair, &requests[i]);
        else
            MPI_Irecv(in + (ptrdiff_t)i * bytes, bytes, MPI_BYTE, 0, 0, pair, &requests[i]);
    MPI_Waitall(window, requests, MPI_STATUSES_IGNORE);
    if (rank == 0)
        MPI_Recv(NULL, 0, MPI_BYTE, 1, 1, pair, MPI_STATUS_IGNORE);
    else
        MPI_Send(NULL, 0, MPI_BYTE, 0, 1, pair);
    return window;
}

static void print_table(const char *unit, step_function *step, int least_bytes, int most_bytes,
                        double (*figure)(int bytes, double seconds))
{
    if (pair == MPI_COMM_NULL)
        return;
    touch_buffers();
    if (rank == 0)
        printf("%10s %14s\n", "bytes", unit);
    for (int bytes = least_bytes; bytes <= most_bytes; bytes = bytes ? 4 * bytes : 4) {
        double seconds = seconds_each(pair, step, bytes);
        if (rank == 0)
            printf("%10d %14.3f\n", bytes, figure(bytes, seconds));
    }
}

static double microseconds(int bytes, double seconds)
{
    (void)bytes;
    return 1e6 * seconds;
}

static double gigabytes_a_second(int bytes, double seconds)
{
    return 1e-9 * bytes / seconds;
}

static double millions_a_second(int bytes, double seconds)
{
    (void)bytes;
    return 1e-6 / seconds;
}

void bench_latency(void)
{
    print_table("us one way", ping_pong, 0, LONGEST_BYTES, microseconds);
}

void bench_bandwidth(void)
{
    print_table("GB/s", stream_window, KIB, LONGEST_BYTES, gigabytes_a_second);
}

void bench_rate(void)
{
    print_table("million/s", stream_window, 0, KIB, millions_a_second);
}
