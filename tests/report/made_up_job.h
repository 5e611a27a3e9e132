/* The digests of a job that never ran: a stencil on a cube, with eight ranks to a host, in whose
 * second half a few ranks flood one. Its names are as unkind as users' can be. */
#ifndef TESTS_REPORT_MADE_UP_JOB_H
#define TESTS_REPORT_MADE_UP_JOB_H
#include <stddef.h>
#include <stdint.h>

enum {
    MADE_UP_EDGE = 16,
    MADE_UP_RANKS = MADE_UP_EDGE * MADE_UP_EDGE * MADE_UP_EDGE,
    MADE_UP_HOT_RANK = 2500,
    MADE_UP_FIRST_FLOODER = 1000,
    MADE_UP_FLOODERS = 8
};

/* The caller frees it. Adds what the rank has sent to `sent_bytes`. */
void *made_up_digest(int rank, size_t *length, uint64_t *sent_bytes);

#endif
