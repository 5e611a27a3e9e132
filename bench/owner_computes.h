/* A sparse sum as one would write it with MPI alone: each index has an owner, which adds up what
 * the ranks give and answers those that ask. All maps are made once. */
#ifndef BENCH_OWNER_COMPUTES_H
#define BENCH_OWNER_COMPUTES_H
#include <stdint.h>

/* Distinct indices below some length, and a value for each. */
struct sparse_vector {
    int count;
    int64_t *indices;
    double *values;
};

/* Collective. The vectors outlive it. */
struct owner_computes *owner_computes_new(const struct sparse_vector *given,
                                          const struct sparse_vector *wanted, int length);
void owner_computes_run(const struct owner_computes *sum);
void owner_computes_free(struct owner_computes *sum);

#endif
