/* Sluice's message streams: every rank fills parts of an array that rank 0 owns.
 *
 * A message is a header, which says where the values belong, and then the values. Rank 0 posts no
 * receive and stages nothing: its steps read the header and steer the rest into the array.
 *
 *     mpicc streams.c -o streams && mpiexec -n 4 ./streams
 */
#include <mpi.h>
#include <sluice.h>
#include <stdio.h>
#include <stdlib.h>

enum { CHANNEL = 0, PARTS = 64, PART_LENGTH = 5000, BUDGET_BYTES = 1 << 20 };

static double array[PARTS][PART_LENGTH];
static int *part_from; /* The header of each sender's current message. */
static int parts_done;

static void require(int result)
{
    if (result != SLUICE_SUCCESS) {
        fprintf(stderr, "streams: %s\n", sluice_failure());
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

static void count_part(sluice_stream *stream, void *context)
{
    (void)stream, (void)context;
    parts_done++;
}

static void place_values(sluice_stream *stream, void *part)
{
    require(sluice_receive(stream, array[*(int *)part], sizeof *array, count_part, NULL));
}

static void read_header(sluice_stream *stream, void *context)
{
    int *part = &part_from[sluice_source(stream)];
    (void)context;
    require(sluice_receive(stream, part, sizeof *part, place_values, part));
}

static void send_part(int part)
{
    static double values[PART_LENGTH];
    for (int i = 0; i < PART_LENGTH; i++)
        values[i] = part * PART_LENGTH + i;
    sluice_piece pieces[] = {{&part, sizeof part}, {values, sizeof values}};
    require(sluice_send(0, CHANNEL, pieces, 2));
}

int main(int argc, char **argv)
{
    int rank, size, wrong = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    part_from = calloc((size_t)size, sizeof *part_from);
    require(sluice_listen(CHANNEL, read_header, NULL));

    for (int part = rank; part < PARTS; part += size)
        send_part(part);
    if (rank == 0) {
        while (parts_done < PARTS)
            require(sluice_extract(BUDGET_BYTES, 1, NULL));
        for (int i = 0; i < PARTS * PART_LENGTH; i++)
            wrong += array[i / PART_LENGTH][i % PART_LENGTH] != i;
        printf("%d parts from %d ranks, %d values wrong\n", parts_done, size, wrong);
    }
    free(part_from);
    MPI_Finalize();
    return wrong > 0;
}
