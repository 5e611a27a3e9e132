/* What the cases of constructors_test share. */
#ifndef TESTS_MPI_COMM_SUPPORT_H
#define TESTS_MPI_COMM_SUPPORT_H
#include "support/job.h"

#include <stdbool.h>

enum { MAX_RANKS = 16 };

/* Ranks of the world, in order. */
struct members {
    int count;
    int ranks[MAX_RANKS];
};

static inline void add_member(struct members *members, int world_rank)
{
    members->ranks[members->count++] = world_rank;
}

/* The ranks that leave this remainder. */
struct members every(int divisor, int remainder);
struct members reversed(struct members members);
MPI_Group group_of(struct members members);

/* Checks, by asking and by sending, that the ranks which a send names are these. Collective. */
void check_peers(MPI_Comm comm, struct members expected);

/* The same, and then frees it. With no members, it must be MPI_COMM_NULL. */
void check_and_free(MPI_Comm comm, struct members expected);

/* Joins the even ranks to the odd ones. */
MPI_Comm evens_and_odds(void);

void check_ints(const int *got, const int *want, int count);

MPI_Info info_with(const char *key, const char *value);

/* The key's value, or "" if there is none. It lasts until the next call. */
const char *value_in(MPI_Info info, const char *key);
bool has_assertion(MPI_Comm comm, const char *key);

#endif
