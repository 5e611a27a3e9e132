/* Patterns of traffic that any MPI library can run. As a program would, a step writes each cache
 * line that it sends and reads each that it receives. Wrong data ends the job. */
#ifndef BENCH_CASES_H
#define BENCH_CASES_H
#include "bench.h"

/* A length is of one block, and a multiple of 8. */
enum footprint { ONE_BLOCK, TWO_BLOCKS, WINDOW_OF_BLOCKS, BLOCK_FOR_EACH_RANK };

struct traffic_case {
    const char *name;
    step_function *step;
    enum footprint footprint;
    bool is_for_pair; /* Otherwise all ranks take part. */
};

/* NULL if there is none. */
const struct traffic_case *find_case(const char *name);

/* What it uses of `out`, and of `in`. */
size_t case_buffer_bytes(const struct traffic_case *traffic, int bytes);

/* Collective. Comes before any step. */
void prepare_cases(size_t buffer_bytes);

#endif
