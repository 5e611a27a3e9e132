/* A naive reference for every collective: what one rank passes, and what it must get back.
 *
 * All data are 64-bit words. The model calls nothing in the library. */
#ifndef TESTS_MPI_COLL_MODEL_H
#define TESTS_MPI_COLL_MODEL_H
#include <stdbool.h>
#include <stdint.h>

enum { MAX_RANKS = 70 };

enum collective {
    BCAST,
    GATHER,
    GATHERV,
    SCATTER,
    SCATTERV,
    ALLGATHER,
    ALLGATHERV,
    ALLTOALL,
    ALLTOALLV,
    ALLTOALLW,
    REDUCE,
    ALLREDUCE,
    REDUCE_SCATTER,
    REDUCE_SCATTER_BLOCK,
    SCAN,
    EXSCAN,
    COLLECTIVE_COUNT
};

enum flow { FROM_ROOT, TO_ROOT, ALL_TO_ALL, UPWARD, STRICTLY_UPWARD };

enum {
    DEALS = 1,    /* A sender has a block for each receiver. */
    COLLECTS = 2, /* A receiver has a block for each sender. */
    UNEVEN = 4,   /* Blocks differ in length, and some are empty. */
    REDUCES = 8
};

extern const struct shape {
    const char *name;
    enum flow flow;
    unsigned traits;
} shapes[COLLECTIVE_COUNT];

struct trial {
    enum collective collective;
    int size, root;
    int unit_words; /* Every length and displacement is a multiple of this. */
    bool in_place;
    bool ordered;   /* Reduce by `compose`, not by addition. */
    bool scrambled; /* Use layouts other than PLAIN too. */
    uint64_t salt;
};

/* How words lie in a buffer: word i is `shift + i * stride` words past the buffer's address. */
enum layout { PLAIN, SHIFTED, SPACED, BACKWARD, LAYOUT_COUNT };
extern const struct placement {
    int shift, stride;
} placements[LAYOUT_COUNT];

struct side {
    int units[MAX_RANKS], displacements[MAX_RANKS]; /* Of each block, or of the only one. */
    int word_count;
    uint64_t *words; /* The memory, with any gaps. */
    void *buffer;    /* The address to pass. */
    enum layout layout;
    bool in_place; /* Pass MPI_IN_PLACE for this side. */
};

struct party {
    struct side send, receive;
    uint64_t *expected;                 /* The receiving side's memory, afterwards. */
    int expected_first, expected_count; /* The part of it that MPI specifies. */
};

#define UNTOUCHED UINT64_C(0xeeeeeeeeeeeeeeee)

static inline bool has_root(enum collective collective)
{
    return shapes[collective].flow == FROM_ROOT || shapes[collective].flow == TO_ROOT;
}

/* Associative but not commutative: a word is the map x -> a x + b, modulo 2^32. */
uint64_t compose(uint64_t left, uint64_t right);

/* As MPI calls a user's function, on elements of one word each. */
void compose_all(const void *in, void *inout, int64_t count, int64_t true_lb, int64_t extent);

/* Each rank draws its own layouts, as far as the collective allows. */
void party_prepare(struct party *party, const struct trial *trial, int rank);
void party_free(struct party *party);

/* NULL if the receive buffer is right, or else a description that lasts until the next call. */
const char *party_fault(const struct party *party, const struct trial *trial, int rank);

#endif
