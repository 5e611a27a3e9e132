/* An access: one call's read or write, and how a rank does it on its own.
 *
 * Short runs are sieved: their whole span is read, and for a write changed and written back. That
 * would undo another's write to a hole, so it is done under an exclusive lock, and every other
 * write holds a shared one, unless its hints disable sieving. On NFS, so does a read that another
 * host's write may have come before. In atomic mode one lock covers the whole access. */
#ifndef SL_MPI_IO_ACCESS_H
#define SL_MPI_IO_ACCESS_H
#include "mpi/io/file.h"
#include "mpi/io/stage.h"

/* Fixed when an access opens, as another thread may change the hints or atomicity within it. */
struct sl_access_rules {
    bool is_atomic, locks_each_range;
    enum sl_choice sieves;
    sl_count buffer_bytes;
};

struct sl_file_access {
    struct sl_file *file;
    struct sl_access_rules rules;
    struct sl_file_stage stage;
    sl_count start;            /* A position in the view. */
    struct sl_file_range span; /* Of the file. */
    bool is_at_end;            /* A read that has met the end of the file. */
    struct sl_pieces pieces;
    char *sieve; /* See sl_access_sieve. */
    sl_count sieve_bytes;
    struct sl_failure failure;
};

/* Whatever goes wrong with an access is kept in `failure`, and ends it. One that has failed can
 * thus still take its part in a collective. */
void sl_access_open(struct sl_file_access *access, struct sl_file *file, struct sl_file_data data);
void sl_access_close(struct sl_file_access *access);

/* Says at which etype of the view it starts. */
void sl_access_place(struct sl_file_access *access, sl_count offset);

/* What has been moved so far. */
struct sl_outcome sl_access_outcome(const struct sl_file_access *access);

static inline sl_count sl_access_position(const struct sl_file_access *access)
{
    return access->start + access->stage.done;
}

static inline bool sl_access_is_over(const struct sl_file_access *access)
{
    return access->stage.done == access->stage.bytes || access->is_at_end ||
           access->failure.status != SL_OK;
}

/* Moves about `bytes` more, or all in atomic mode. It leaves the engine meanwhile. */
void sl_access_advance(struct sl_file_access *access, sl_count bytes);

/* The rest is for those who move data on behalf of others, and needs no engine. */

bool sl_should_sieve(const struct sl_file_access *access, sl_count runs, sl_count span_bytes);

/* Bracket the moving of a range, with whichever lock that needs. */
sl_status sl_access_lock(struct sl_file_access *access, struct sl_file_range range, bool is_sieved);
void sl_access_unlock(struct sl_file_access *access);

/* Reads a range into `sieve`, with zeros past the end of the file, which is after *found bytes. */
sl_status sl_access_sieve(struct sl_file_access *access, struct sl_file_range range,
                          sl_count *found);

#endif
