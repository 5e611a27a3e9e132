/* The sparse allreduce on Zipf indices: against its alternatives, by degrees, and by density. */
#include "bench.h"
#include "owner_computes.h"

#include <errno.h>
#include <linux/tcp.h>
#include <math.h>
#include <mpi-ext.h>
#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD

enum { LENGTH = 1 << 20, SWEEP_LENGTH = 1 << 18, ROUNDS = 7, MOST_METHODS = 12, NAME_BYTES = 64 };

static int length;
static struct sparse_vector given, wanted;
static struct owner_computes *by_owners;

static struct method {
    char name[NAME_BYTES];
    step_function *step; /* Its argument is the method's number. */
    MPI_Request request;
    double seconds;
} methods[MOST_METHODS];
static int method_count;

/* A rank has the k-th most common index with probability min(1, common / k). */
static double common_count(double density)
{
    double low = 0, high = length;
    while (high - low > 0.01) {
        double middle = (low + high) / 2;
        *(middle * (1 + log(length / middle)) < density * length ? &low : &high) = middle;
    }
    return high;
}

/* The common indices are scattered evenly, which suits owners of blocks. */
static struct sparse_vector zipf_vector(double density, bool is_sorted, unsigned short kind)
{
    unsigned short seed[3] = {kind, (unsigned short)rank, (unsigned short)(rank * 40503)};
    double common = common_count(density);
    struct sparse_vector vector = {.indices = zeroed(length, sizeof(int64_t))};
    for (int index = 0; index < length; index++)
        if (erand48(seed) * (1 + (unsigned)index * 2654435761U % (unsigned)length) < common)
            vector.indices[vector.count++] = index;
    vector.values = zeroed(vector.count, sizeof(double));
    for (int i = 0; i < vector.count; i++) {
        int other = is_sorted ? i : (int)(nrand48(seed) % (i + 1));
        int64_t index = vector.indices[i];
        vector.indices[i] = vector.indices[other];
        vector.indices[other] = index;
        vector.values[i] = 1 + i % 100;
    }
    return vector;
}

static int dense(int method)
{
    (void)method;
    MPI_Allreduce(out, in, length, MPI_DOUBLE, MPI_SUM, WORLD);
    return 1;
}

static int owner_computes(int method)
{
    (void)method;
    owner_computes_run(by_owners);
    return 1;
}

static int blocking(int method)
{
    (void)method;
    MPIX_Sparse_allreduce(given.values, given.indices, given.count, wanted.values, wanted.indices,
                          wanted.count, MPI_DOUBLE, MPI_SUM, WORLD);
    return 1;
}

static int persistent(int method)
{
    MPI_Start(&methods[method].request);
    MPI_Wait(&methods[method].request, MPI_STATUS_IGNORE);
    return 1;
}

/* Runs the method once, and compares its sums with the dense ones. */
static void add_method(const char *name, step_function *step)
{
    methods[method_count].step = step;
    snprintf(methods[method_count].name, NAME_BYTES, "%s", name);
    memset(wanted.values, -1, (size_t)wanted.count * sizeof(double));
    step(method_count++);
    errno = EDOM;
    for (int i = 0; i < wanted.count && step != dense; i++)
        require(wanted.values[i] == ((double *)in)[wanted.indices[i]], name);
}

static void add_persistent(const char *degrees)
{
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, "sluice_sparse_degrees", degrees);
    MPIX_Sparse_allreduce_init(given.values, given.indices, given.count, wanted.values,
                               wanted.indices, wanted.count, MPI_DOUBLE, MPI_SUM, WORLD, info,
                               &methods[method_count].request);
    MPI_Info_free(&info);
    add_method(degrees, persistent);
}

/* Starts with the dense allreduce, and the persistent one with the degrees that it chooses. */
static void begin_trial(int vector_length, double density, bool is_sorted)
{
    length = vector_length;
    given = zipf_vector(density, is_sorted, 1);
    wanted = zipf_vector(density, is_sorted, 2);
    memset(out, 0, (size_t)length * sizeof(double));
    for (int i = 0; i < given.count; i++)
        ((double *)out)[given.indices[i]] = given.values[i];
    add_method("dense MPI_Allreduce", dense);
    add_persistent("auto");
}

static void end_trial(void)
{
    for (; method_count > 0; method_count--)
        if (methods[method_count - 1].step == persistent)
            MPI_Request_free(&methods[method_count - 1].request);
    free(given.indices);
    free(given.values);
    free(wanted.indices);
    free(wanted.values);
}

/* The methods take turns, so that a slow spell of the machine falls on all. A quick one first gets
 * its data back into the caches. */
static void time_methods(void)
{
    static const double batch_seconds = 0.02;
    double seconds[MOST_METHODS][ROUNDS];
    long steps[MOST_METHODS] = {0};
    for (int i = 0; i < method_count; i++)
        steps[i] = 1 + (long)(batch_seconds / time_batch(WORLD, methods[i].step, i, 2));
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < method_count; i++) {
            if (steps[i] > 1)
                methods[i].step(i);
            seconds[i][round] = time_batch(WORLD, methods[i].step, i, steps[i]);
        }
    }
    for (int i = 0; i < method_count; i++)
        methods[i].seconds = median(seconds[i], ROUNDS);
}

/* What the kernel has counted on this process's TCP connections, once all ranks are here. */
static double tcp_bytes_received(void)
{
    MPI_Barrier(WORLD);
    double bytes = 0;
    for (int fd = 0; fd < 64 + 2 * size; fd++) {
        struct tcp_info info;
        if (getsockopt(fd, IPPROTO_TCP, TCP_INFO, &info, &(socklen_t){sizeof info}) == 0)
            bytes += (double)info.tcpi_bytes_received;
    }
    MPI_Allreduce(MPI_IN_PLACE, &bytes, 1, MPI_DOUBLE, MPI_SUM, WORLD);
    return bytes;
}

static void print_methods(void)
{
    for (int i = 0; i < method_count; i++) {
        double before = tcp_bytes_received();
        methods[i].step(i);
        double kib = (tcp_bytes_received() - before) / size / KIB;
        if (rank == 0)
            printf("%-12s%-22s %12.1f %16.0f\n", methods[i].step == persistent ? "persistent" : "",
                   methods[i].name, 1e6 * methods[i].seconds, kib);
    }
}

/* Direct, mixed and binary. */
static void add_degrees(void)
{
    static const struct {
        const char *text;
        int first, product;
    } later[] = {{"", 1, 1}, {",4", 4, 4}, {",8", 8, 8}, {",4,2", 4, 8}, {",4,4", 4, 16}};
    char degrees[NAME_BYTES];
    for (size_t i = 0; i < sizeof later / sizeof *later; i++) {
        snprintf(degrees, sizeof degrees, "%d%s", size / later[i].product, later[i].text);
        if (size / later[i].product >= later[i].first)
            add_persistent(degrees);
    }
    char *end = stpcpy(degrees, "2");
    for (int holders = 4; holders <= size; holders *= 2)
        end = stpcpy(end, ",2");
    add_persistent(degrees);
}

static void compare_methods(bool is_sorted)
{
    begin_trial(LENGTH, 0.01, is_sorted);
    by_owners = owner_computes_new(&given, &wanted, length);
    add_method("owner computes", owner_computes);
    if (!is_sorted) {
        add_method("blocking", blocking);
        add_degrees();
    }
    time_methods();
    if (rank == 0)
        printf("%d ranks, 1%% of %d doubles each, %s\n%34s %12s %16s\n", size, length,
               is_sorted ? "sorted" : "in no order", "", "us", "TCP KiB a rank");
    print_methods();
    owner_computes_free(by_owners);
    end_trial();
}

static void sweep_density(void)
{
    static const double percents[] = {1, 10, 20, 30, 50, 70, 100};
    if (rank == 0)
        printf("by density, of %d doubles\n%10s %12s %14s\n", SWEEP_LENGTH, "%", "dense us",
               "persistent us");
    bool dense_wins = false;
    for (size_t i = 0; i < sizeof percents / sizeof *percents && !dense_wins; i++) {
        begin_trial(SWEEP_LENGTH, percents[i] / 100, false);
        time_methods();
        if (rank == 0)
            printf("%10g %12.1f %14.1f\n", percents[i], 1e6 * methods[0].seconds,
                   1e6 * methods[1].seconds);
        dense_wins = methods[0].seconds < methods[1].seconds;
        end_trial();
    }
}

void bench_sparse(void)
{
    setlinebuf(stdout);
    out = zeroed(LENGTH, sizeof(double));
    in = zeroed(LENGTH, sizeof(double));
    compare_methods(false);
    compare_methods(true);
    sweep_density();
}
