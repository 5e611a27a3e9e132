#include "cases.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD
#define OUT ((double *)out)
#define IN ((double *)in)

enum { LINE_DOUBLES = LINE_BYTES / sizeof(double) };

static MPI_Comm ring;
static int *counts, *starts; /* Of even blocks, for the calls that take a list. */

/* Each counts the steps, so that old data is wrong data. */
static long turn, pair_turn;

static int doubles_in(int bytes)
{
    return bytes / (int)sizeof(double);
}

static double *block(double *buffer, int index, int count)
{
    return buffer + (ptrdiff_t)index * count;
}

static void write_lines(double *data, int count, long value)
{
    for (int i = 0; i < count; i += LINE_DOUBLES)
        data[i] = (double)value;
}

static void check_lines(const double *data, int count, long value)
{
    for (int i = 0; i < count; i += LINE_DOUBLES) {
        if (data[i] != (double)value) {
            fprintf(stderr, "rank %d got %.0f in place of %ld\n", rank, data[i], value);
            MPI_Abort(WORLD, EXIT_FAILURE);
        }
    }
}

/* Block i has the value `first` + i. */
static void write_blocks(int blocks, int count, long first)
{
    for (int i = 0; i < blocks; i++)
        write_lines(block(OUT, i, count), count, first + i);
}

static void check_blocks(int blocks, int count, long first)
{
    for (int i = 0; i < blocks; i++)
        check_lines(block(IN, i, count), count, first + i);
}

static int bounce(int count, MPI_Datatype type, int span, bool reads)
{
    for (int sender = 0; sender < 2; sender++) {
        pair_turn++;
        if (rank == sender) {
            write_lines(OUT, span, pair_turn);
            MPI_Send(out, count, type, 1 - rank, 0, pair);
        } else {
            MPI_Recv(in, count, type, sender, 0, pair, MPI_STATUS_IGNORE);
            check_lines(IN, reads ? span : 0, pair_turn);
        }
    }
    return 2;
}

int ping_pong(int bytes)
{
    return bounce(bytes, MPI_BYTE, doubles_in(bytes), false);
}

static int checked_ping_pong(int bytes)
{
    return bounce(bytes, MPI_BYTE, doubles_in(bytes), true);
}

static int strided_ping_pong(int bytes)
{
    static MPI_Datatype padded;
    static bool is_made;
    if (!is_made) {
        MPI_Type_create_resized(MPI_DOUBLE, 0, 2 * sizeof(double), &padded);
        MPI_Type_commit(&padded);
        is_made = true;
    }
    return bounce(doubles_in(bytes), padded, 2 * doubles_in(bytes), true);
}

static int stream(int bytes)
{
    int window = window_for(bytes);
    pair_turn++;
    if (rank == 0)
        write_blocks(window, doubles_in(bytes), pair_turn);
    stream_window(bytes);
    if (rank == 1)
        check_blocks(window, doubles_in(bytes), pair_turn);
    return window;
}

/* Starts a step in which each rank gives one block. Returns its doubles. */
static int give_block(int bytes)
{
    write_lines(OUT, doubles_in(bytes), ++turn + rank);
    return doubles_in(bytes);
}

/* The same, with a block for each rank. */
static int give_blocks(int bytes)
{
    write_blocks(size, doubles_in(bytes), ++turn + rank);
    return doubles_in(bytes);
}

/* The root moves on each time, or it would run ahead and measure only its own copy. */
static int root(void)
{
    return (int)(turn % size);
}

static int rank_at(int distance)
{
    return (rank + size + distance) % size;
}

static long sum_over(int ranks, long first)
{
    return ranks * first + (long)ranks * (ranks - 1) / 2;
}

static void list_blocks(int count)
{
    for (int i = 0; i < size; i++) {
        counts[i] = count;
        starts[i] = i * count;
    }
}

static int shift(int bytes)
{
    int count = give_block(bytes);
    MPI_Sendrecv(out, count, MPI_DOUBLE, rank_at(1), 0, in, count, MPI_DOUBLE, rank_at(-1), 0,
                 WORLD, MPI_STATUS_IGNORE);
    check_lines(IN, count, turn + rank_at(-1));
    return 1;
}

static int neighbors(int bytes)
{
    int count = give_block(bytes);
    MPI_Neighbor_allgather(out, count, MPI_DOUBLE, in, count, MPI_DOUBLE, ring);
    check_lines(IN, count, turn + rank_at(-1));
    check_lines(IN + count, count, turn + rank_at(1));
    return 1;
}

static int barrier(int bytes)
{
    (void)bytes;
    MPI_Barrier(WORLD);
    return 1;
}

static int bcast(int bytes)
{
    turn++;
    if (rank == root())
        write_lines(IN, doubles_in(bytes), turn);
    MPI_Bcast(in, doubles_in(bytes), MPI_DOUBLE, root(), WORLD);
    check_lines(IN, doubles_in(bytes), turn);
    return 1;
}

static int gather(int bytes)
{
    int count = give_block(bytes);
    MPI_Gather(out, count, MPI_DOUBLE, in, count, MPI_DOUBLE, root(), WORLD);
    check_blocks(rank == root() ? size : 0, count, turn);
    return 1;
}

static int gatherv(int bytes)
{
    int count = give_block(bytes);
    list_blocks(count);
    MPI_Gatherv(out, count, MPI_DOUBLE, in, counts, starts, MPI_DOUBLE, root(), WORLD);
    check_blocks(rank == root() ? size : 0, count, turn);
    return 1;
}

static int give_blocks_at_root(int bytes)
{
    turn++;
    write_blocks(rank == root() ? size : 0, doubles_in(bytes), turn);
    return doubles_in(bytes);
}

static int scatter(int bytes)
{
    int count = give_blocks_at_root(bytes);
    MPI_Scatter(out, count, MPI_DOUBLE, in, count, MPI_DOUBLE, root(), WORLD);
    check_lines(IN, count, turn + rank);
    return 1;
}

static int scatterv(int bytes)
{
    int count = give_blocks_at_root(bytes);
    list_blocks(count);
    MPI_Scatterv(out, counts, starts, MPI_DOUBLE, in, count, MPI_DOUBLE, root(), WORLD);
    check_lines(IN, count, turn + rank);
    return 1;
}

static int allgather(int bytes)
{
    int count = give_block(bytes);
    MPI_Allgather(out, count, MPI_DOUBLE, in, count, MPI_DOUBLE, WORLD);
    check_blocks(size, count, turn);
    return 1;
}

static int allgatherv(int bytes)
{
    int count = give_block(bytes);
    list_blocks(count);
    MPI_Allgatherv(out, count, MPI_DOUBLE, in, counts, starts, MPI_DOUBLE, WORLD);
    check_blocks(size, count, turn);
    return 1;
}

static int alltoall(int bytes)
{
    int count = give_blocks(bytes);
    MPI_Alltoall(out, count, MPI_DOUBLE, in, count, MPI_DOUBLE, WORLD);
    check_blocks(size, count, turn + rank);
    return 1;
}

static int reduce(int bytes)
{
    int count = give_block(bytes);
    MPI_Reduce(out, in, count, MPI_DOUBLE, MPI_SUM, root(), WORLD);
    check_lines(IN, rank == root() ? count : 0, sum_over(size, turn));
    return 1;
}

static int allreduce(int bytes)
{
    int count = give_block(bytes);
    MPI_Allreduce(out, in, count, MPI_DOUBLE, MPI_SUM, WORLD);
    check_lines(IN, count, sum_over(size, turn));
    return 1;
}

static int reduce_scatter(int bytes)
{
    int count = give_blocks(bytes);
    MPI_Reduce_scatter_block(out, in, count, MPI_DOUBLE, MPI_SUM, WORLD);
    check_lines(IN, count, sum_over(size, turn + rank));
    return 1;
}

/* Without the barrier, calls would overlap along a chain of ranks, and hide its length. */
static int scan(int bytes)
{
    int count = give_block(bytes);
    MPI_Scan(out, in, count, MPI_DOUBLE, MPI_SUM, WORLD);
    check_lines(IN, count, sum_over(rank + 1, turn));
    MPI_Barrier(WORLD);
    return 1;
}

static const struct traffic_case CASES[] = {
    {"ping-pong", checked_ping_pong, ONE_BLOCK, true},
    {"strided", strided_ping_pong, TWO_BLOCKS, true},
    {"stream", stream, WINDOW_OF_BLOCKS, true},
    {"shift", shift, ONE_BLOCK, false},
    {"neighbors", neighbors, TWO_BLOCKS, false},
    {"barrier", barrier, ONE_BLOCK, false},
    {"bcast", bcast, ONE_BLOCK, false},
    {"gather", gather, BLOCK_FOR_EACH_RANK, false},
    {"gatherv", gatherv, BLOCK_FOR_EACH_RANK, false},
    {"scatter", scatter, BLOCK_FOR_EACH_RANK, false},
    {"scatterv", scatterv, BLOCK_FOR_EACH_RANK, false},
    {"allgather", allgather, BLOCK_FOR_EACH_RANK, false},
    {"allgatherv", allgatherv, BLOCK_FOR_EACH_RANK, false},
    {"alltoall", alltoall, BLOCK_FOR_EACH_RANK, false},
    {"reduce", reduce, ONE_BLOCK, false},
    {"allreduce", allreduce, ONE_BLOCK, false},
    {"reduce-scatter", reduce_scatter, BLOCK_FOR_EACH_RANK, false},
    {"scan", scan, ONE_BLOCK, false},
};

const struct traffic_case *find_case(const char *name)
{
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++)
        if (strcmp(name, CASES[i].name) == 0)
            return &CASES[i];
    return NULL;
}

size_t case_buffer_bytes(const struct traffic_case *traffic, int bytes)
{
    const int blocks[] = {[ONE_BLOCK] = 1,
                          [TWO_BLOCKS] = 2,
                          [WINDOW_OF_BLOCKS] = window_for(bytes),
                          [BLOCK_FOR_EACH_RANK] = size};
    return (size_t)blocks[traffic->footprint] * (size_t)bytes;
}

void prepare_cases(size_t buffer_bytes)
{
    touch_buffers_of(buffer_bytes);
    counts = zeroed(size, sizeof *counts);
    starts = zeroed(size, sizeof *starts);
    MPI_Cart_create(WORLD, 1, &size, (int[]){true}, false, &ring);
}
