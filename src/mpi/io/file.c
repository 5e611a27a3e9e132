#include "mpi/io/file.h"

#include "mpi/coll/coll.h"
#include "mpi/op/op.h"
#include "stream/engine.h"

struct sl_table sl_files = SL_TABLE("files", struct sl_file, NULL, 0);

void sl_file_settle(const struct sl_file *file)
{
    for (struct sl_waiter waiter = {0}; file->unfinished > 0;)
        sl_engine_step(&waiter);
}

sl_status sl_failure_adopt(const struct sl_failure *failure, int rank)
{
    return sl_fail(failure->status, "on rank %d of the file: %s", rank, failure->text);
}

sl_status sl_agree_on(struct sl_comm *comm, sl_status status, const char *name, sl_count value)
{
    struct sl_failure own = sl_failure_of(status);
    enum { FIRST_FAILED, LEAST, INVERSE_OF_MOST, VOTES };
    sl_count votes[VOTES] = {status == SL_OK ? comm->size : comm->rank, value, ~value};
    status = sl_allreduce(SL_IN_PLACE, votes, VOTES, &sl_predefined_datatypes[SL_TYPE_COUNT],
                          &sl_predefined_ops[SL_OP_MIN], comm);
    if (status != SL_OK)
        return status;

    int failed = (int)votes[FIRST_FAILED];
    if (failed < comm->size) {
        struct sl_failure first = own;
        sl_bcast(&first, sizeof first, SL_BYTE, failed, comm);
        return own.status != SL_OK ? sl_failure_recall(&own) : sl_failure_adopt(&first, failed);
    }
    if (votes[LEAST] != ~votes[INVERSE_OF_MOST])
        return sl_fail(SL_ERR_NOT_SAME, "%s is not the same on all ranks", name);
    return SL_OK;
}

sl_status sl_agree(struct sl_comm *comm, sl_status status)
{
    return sl_agree_on(comm, status, "", 0);
}

sl_status sl_file_require_seekable(const struct sl_file *file, const char *what)
{
    if (file->mode & SL_MODE_SEQUENTIAL)
        return sl_fail(SL_ERR_UNSUPPORTED_OPERATION,
                       "the file was opened with MPI_MODE_SEQUENTIAL, which rules out %s", what);
    return SL_OK;
}

sl_status sl_file_require_way(const struct sl_file *file, enum sl_way way)
{
    if (way == SL_WRITING && file->mode & SL_MODE_RDONLY)
        return sl_fail(SL_ERR_READ_ONLY, "the file was opened with MPI_MODE_RDONLY");
    if (way == SL_READING && file->mode & SL_MODE_WRONLY)
        return sl_fail(SL_ERR_ACCESS, "the file was opened with MPI_MODE_WRONLY");
    return SL_OK;
}

sl_status sl_file_take_hints(struct sl_file *file, const struct sl_info *info)
{
    /* Another thread may begin an access while this waits, and must not see this rank's own. */
    struct sl_file_hints hints = file->hints;
    sl_hints_read(info, file->comm->size, &hints);
    sl_status status = sl_bcast(&hints, sizeof hints, SL_BYTE, 0, file->comm);
    file->hints = hints;
    return status;
}
