#include "bench.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char **arguments;

static const struct {
    const char *name;
    void (*run)(void);
} BENCHMARKS[] = {{"latency", bench_latency},     {"bandwidth", bench_bandwidth},
                  {"rate", bench_rate},           {"collectives", bench_collectives},
                  {"one-sided", bench_one_sided}, {"files", bench_files},
                  {"layers", bench_layers},       {"credits", bench_credits},
                  {"sparse", bench_sparse},       {"waits", bench_waits},
                  {"asleep", bench_asleep},       {"cpu", bench_cpu},
                  {"overlap", bench_overlap},     {"model", bench_model}};

int main(int argc, char **argv)
{
    void (*run)(void) = NULL;
    for (size_t i = 0; argc >= 2 && i < sizeof BENCHMARKS / sizeof *BENCHMARKS; i++)
        if (strcmp(argv[1], BENCHMARKS[i].name) == 0)
            run = BENCHMARKS[i].run;
    if (!run) {
        fputs("This program is run by `sluice bench`.\n", stderr);
        return 2;
    }
    arguments = argv + 2;
    start_job();
    run();
    MPI_Finalize();
    return 0;
}
