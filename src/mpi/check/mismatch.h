/* Judging signatures that differ, and putting a mismatch into words.
 *
 * Ranks here are those of sl_comm_all(comm); the messages give them as the program knows them. */
#ifndef SL_MPI_CHECK_MISMATCH_H
#define SL_MPI_CHECK_MISMATCH_H
#include "mpi/check/signature.h"

/* False if the two calls cannot be part of one collective. Predefined types that hold the same
 * numbers, such as MPI_INT and MPI_INTEGER, count as one. */
SL_COLD bool sl_signatures_agree(sl_signature own, sl_signature theirs);

/* Whether the two are of one call, whatever its arguments. */
bool sl_is_same_call(sl_signature own, sl_signature theirs);

/* What a member that has found a mismatch tells the rest, in place of its signature. It holds both
 * sides of the difference, as the hearer may be on either. It agrees with no signature. */
SL_COLD sl_signature sl_hearsay_of(sl_signature own, sl_signature theirs);

/* Describes how another member's call differs from this rank's. Gives SL_ERR_TRUNCATE if it has
 * just more data, and otherwise SL_ERR_NOT_SAME, as the functions below do. */
SL_COLD sl_status sl_fail_mismatch(const struct sl_comm *comm, sl_signature own, int rank,
                                   sl_signature theirs);

/* In calls that agree, a member sends `bytes`, where this rank expects `room`. */
SL_COLD sl_status sl_fail_length(const struct sl_comm *comm, sl_signature own, int rank,
                                 sl_count bytes, sl_count room);

/* In calls that agree, this rank and another differ in an argument. Each text follows "with". */
SL_COLD sl_status sl_fail_argument(const struct sl_comm *comm, sl_signature own,
                                   const char *own_text, int rank, const char *their_text);

/* A member is at this call of another collective: it has made more of them, or fewer. */
SL_COLD sl_status sl_fail_order(const struct sl_comm *comm, sl_signature own, int rank,
                                sl_signature theirs);

enum { SL_PHRASE_BYTES = 72 };

struct sl_phrase {
    char text[SL_PHRASE_BYTES];
};

struct sl_phrase sl_phrase(const char *format, ...) SL_PRINTF(1);

/* As in "MPI_Ibcast". */
struct sl_phrase sl_call_of(sl_signature signature);

#endif
