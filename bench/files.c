/* Collective file accesses in which the ranks' blocks alternate, by the length of a block. The file
 * lies in the working directory and is never flushed, so this times the library and the cache. */
#include "bench.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD

enum { TURNS = 5, NAME_BYTES = 32 };
enum access { WRITE, REWRITE, READ, ACCESSES };

static MPI_File open_strided(const char *name, int block_bytes)
{
    MPI_File file;
    int mode = MPI_MODE_RDWR | MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_DELETE_ON_CLOSE;
    MPI_File_open(WORLD, name, mode, MPI_INFO_NULL, &file);
    MPI_Datatype blocks;
    MPI_Type_vector(BUFFER_BYTES / block_bytes, block_bytes, block_bytes * size, MPI_BYTE, &blocks);
    MPI_Type_commit(&blocks);
    MPI_File_set_view(file, (MPI_Offset)rank * block_bytes, MPI_BYTE, blocks, "native",
                      MPI_INFO_NULL);
    MPI_Type_free(&blocks);
    return file;
}

static double time_access(MPI_File file, enum access access)
{
    MPI_Barrier(WORLD);
    double seconds = -MPI_Wtime();
    if (access == READ)
        MPI_File_read_at_all(file, 0, in, BUFFER_BYTES, MPI_BYTE, MPI_STATUS_IGNORE);
    else
        MPI_File_write_at_all(file, 0, out, BUFFER_BYTES, MPI_BYTE, MPI_STATUS_IGNORE);
    seconds += MPI_Wtime();
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, WORLD);
    return seconds;
}

static void print_row(const char *name, int block_bytes)
{
    double seconds[ACCESSES][TURNS];
    for (int turn = 0; turn < TURNS; turn++) {
        MPI_File file = open_strided(name, block_bytes);
        memset(in, 0, BUFFER_BYTES);
        for (enum access access = 0; access < ACCESSES; access++)
            seconds[access][turn] = time_access(file, access);
        require(memcmp(in, out, BUFFER_BYTES) == 0, "the file gave other data back");
        MPI_File_close(&file);
    }
    if (rank > 0)
        return;
    printf("%10d", block_bytes);
    for (enum access access = 0; access < ACCESSES; access++)
        printf(" %13.2f", 1e-9 * BUFFER_BYTES * size / median(seconds[access], TURNS));
    putchar('\n');
}

void bench_files(void)
{
    touch_buffers();
    for (int i = 0; i < BUFFER_BYTES; i++)
        out[i] = (char)(rank + i % 251);
    char name[NAME_BYTES] = "";
    snprintf(name, sizeof name, "sluice-bench-%d", (int)getpid());
    MPI_Bcast(name, sizeof name, MPI_CHAR, 0, WORLD);
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
    if (rank == 0)
        printf("%10s %13s %13s %13s\n", "block", "write, GB/s", "rewrite, GB/s", "read, GB/s");
    for (int block_bytes = 8; block_bytes <= 2 * MIB; block_bytes *= 8)
        print_row(name, block_bytes);
}
