/* Times cases on whichever MPI library it is built with, for race.py and cliffs.py:
 *
 *     timer BATCH_SECONDS BATCHES CASE:BYTES...
 *
 * It prints the ranks, the library's file and its version, a line each. Then each case gets a line
 * with the seconds that one operation took in each batch. */
#include "cases.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_CASE = 3, MOST_BYTES = 1024 * MIB };

struct point {
    const struct traffic_case *traffic;
    int bytes;
};

static _Noreturn void refuse(const char *word, const char *wanted)
{
    if (rank == 0)
        fprintf(stderr, "timer: '%s' is not %s\n", word, wanted);
    MPI_Finalize();
    exit(2);
}

static struct point read_point(char *word)
{
    char *colon = strchr(word, ':'), *end;
    if (!colon)
        refuse(word, "CASE:BYTES");
    *colon = '\0';
    const struct traffic_case *traffic = find_case(word);
    if (!traffic || (traffic->is_for_pair && size == 1))
        refuse(word, "a case for so many ranks");
    long bytes = strtol(colon + 1, &end, 10);
    if (end == colon + 1 || *end || bytes < 0 || bytes > MOST_BYTES || bytes % sizeof(double))
        refuse(colon + 1, "a multiple of 8 from 0 to 1 GiB");
    return (struct point){traffic, (int)bytes};
}

static void print_library(void)
{
    char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int length;
    MPI_Get_library_version(version, &length);
    Dl_info library;
    require(dladdr(dlsym(RTLD_DEFAULT, "PMPI_Send"), &library), "the file of the MPI library");
    printf("%d\n%s\n%.*s\n", size, library.dli_fname, (int)strcspn(version, "\n"), version);
}

static void time_point(struct point point, long batches)
{
    MPI_Comm comm = point.traffic->is_for_pair ? pair : MPI_COMM_WORLD;
    if (comm == MPI_COMM_NULL)
        return;
    long steps = steps_for_a_batch(comm, point.traffic->step, point.bytes);
    for (long batch = 1; batch <= batches; batch++) {
        double seconds = time_batch(comm, point.traffic->step, point.bytes, steps);
        if (rank == 0)
            printf("%g%c", seconds, batch < batches ? ' ' : '\n');
    }
}

static void time_points(char **words, int count, long batches)
{
    struct point *points = zeroed(count, sizeof *points);
    size_t buffer_bytes = 1;
    for (int i = 0; i < count; i++) {
        points[i] = read_point(words[i]);
        size_t bytes = case_buffer_bytes(points[i].traffic, points[i].bytes);
        buffer_bytes = bytes > buffer_bytes ? bytes : buffer_bytes;
    }
    prepare_cases(buffer_bytes);
    for (int i = 0; i < count; i++)
        time_point(points[i], batches);
    free(points);
}

int main(int argc, char **argv)
{
    /* A launcher may give a terminal, and a write for each line would disturb the next case. */
    setvbuf(stdout, NULL, _IOFBF, BUFSIZ);
    start_job();
    if (rank == 0)
        print_library();
    if (argc > FIRST_CASE) {
        least_batch_seconds = strtod(argv[1], NULL);
        time_points(argv + FIRST_CASE, argc - FIRST_CASE, strtol(argv[2], NULL, 10));
    }
    fflush(stdout);
    MPI_Finalize();
    return 0;
}
