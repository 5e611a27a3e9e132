/* Operations: accesses that go on as tasks, in steps that never wait.
 *
 * A collective one first compares all members' accesses, then goes in two phases or leaves each
 * member to itself, and ends by sharing any failure. Those of one file run one after another. */
#ifndef SL_MPI_IO_OPERATION_H
#define SL_MPI_IO_OPERATION_H
#include "mpi/io/access.h"

/* Takes over a placed access, and returns its task. If `moved` is not NULL, it gets the count of
 * the view's bytes that were moved before the task is done. */
struct sl_request *sl_file_operation_begin(const struct sl_file_access *access, bool is_collective,
                                           sl_count *moved);

#endif
