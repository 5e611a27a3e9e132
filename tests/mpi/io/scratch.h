/* Files for tests. Each job has a folder of its own as its working directory, and must leave it
 * empty. */
#ifndef TESTS_MPI_IO_SCRATCH_H
#define TESTS_MPI_IO_SCRATCH_H
#include "support/job.h"

#define NAME "data"

/* A new file called NAME that closing deletes. Its errors are fatal. `hints` are keys and values in
 * turn, and then NULL. */
MPI_File scratch_open(MPI_Comm comm, int more_mode, const char *const *hints);

/* Collective: makes NAME a file of these bytes, and later deletes it. */
void scratch_make(const void *bytes, size_t count);
void scratch_delete(void);

/* Collective: checks that NAME holds these bytes and no more, reading it without MPI. */
void scratch_check(const void *bytes, size_t count);

/* The caller frees it. */
MPI_Info info_of(const char *const *hints);

/* A view of `block` ints in every `stride`, from int `first` on. */
void view_strided(MPI_File file, int first, int block, int stride);

/* The status tells of this many basic elements. */
int elements_in(const MPI_Status *status, MPI_Datatype type);

#endif
