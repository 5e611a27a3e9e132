/* An aggregator's window: a stretch of the file in memory, where many ranks' pieces meet. */
#ifndef SL_MPI_IO_WINDOW_H
#define SL_MPI_IO_WINDOW_H
#include "mpi/io/access.h"

/* It starts zeroed, and is used for one stretch after another. Failures go to the access. */
struct sl_file_window {
    sl_count origin;
    uint32_t first, end; /* The part that anyone touches. */
    char *bytes;
    char *marks; /* For a write: which grains have been filled. */
    int shift;   /* A grain has 2^shift bytes. */
};

/* Readies the window at `origin` for the pieces that `all` sums up, and reads it if need be. */
void sl_window_open(struct sl_file_window *window, struct sl_file_access *access, sl_count origin,
                    struct sl_share all);

/* Copies one rank's data into the window, or out of it. */
void sl_window_serve(struct sl_file_window *window, enum sl_way way,
                     const struct sl_file_piece *pieces, uint32_t count, char *data);

/* Writes what has been filled, and leaves every other byte of the file as it is. */
void sl_window_write(const struct sl_file_window *window, struct sl_file_access *access);

void sl_window_free(struct sl_file_window *window);

#endif
