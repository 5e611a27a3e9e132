/* The life of a trace. The ranks agree after each stage that can fail, so all go on or none does.
 * The anchor file, by which tools open a trace, is written last and only if all else was. */
#include "base/draft.h"
#include "base/files.h"
#include "base/memory.h"
#include "boot/boot.h"
#include "mpi/coll/coll.h"
#include "mpi/construct/create.h"
#include "mpi/deadlock/deadlock.h"
#include "mpi/error/failure.h"
#include "mpi/op/op.h"
#include "mpi/trace/definitions.h"
#include "mpi/trace/format.h"
#include "mpi/trace/objects.h"
#include "mpi/trace/requests.h"
#include "mpi/trace/trace.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define NAME "traces"

static struct {
    bool has_begun; /* A process records one trace, though MPI may start again. */
    char directory[PATH_MAX];
    struct sl_comm *comm; /* NULL unless it is under way. */
    OTF2_Archive *archive;
    struct sl_clock_offset offsets[2];
} trace;

/* If any rank has failed, all do, with the text of the first. */
static sl_status agree(sl_status own)
{
    if (own == SL_OK && sl_otf2_failure())
        own = sl_fail(SL_ERR_OTHER, "rank %d cannot write in '%s': %s", sl_job.rank,
                      trace.directory, sl_otf2_failure());
    struct sl_failure failure = sl_failure_of(own);
    int first = own == SL_OK ? sl_job.size : sl_job.rank;
    sl_status status = sl_allreduce(SL_IN_PLACE, &first, 1, &sl_predefined_datatypes[SL_TYPE_INT],
                                    &sl_predefined_ops[SL_OP_MIN], trace.comm);
    if (status == SL_OK && first < sl_job.size)
        status = sl_bcast(&failure, sizeof failure, SL_BYTE, first, trace.comm);
    return status == SL_OK ? sl_failure_recall(&failure) : status;
}

static sl_status require_absent(const char *name)
{
    char *path = sl_format("%s/%s", trace.directory, name);
    sl_status status = SL_OK;
    if (lstat(path, &(struct stat){0}) == 0)
        status = sl_fail(SL_ERR_OTHER, "'%s' exists; remove it, or name another directory", path);
    else if (errno != ENOENT)
        status = sl_fail_errno("cannot use '%s'", trace.directory);
    free(path);
    return status;
}

/* Rank 0's setting counts, and its working directory. A spawned job inherits the setting, and has a
 * trace of its own below its parents'. */
static sl_status choose_directory(const char *setting)
{
    char *path = sl_job.is_spawned ? sl_format("%s/spawned-%016" PRIx64, setting, sl_job.id)
                                   : sl_copy_text(setting);
    sl_status status = sl_make_folders(path, ACCESSPERMS);
    if (status == SL_OK && !realpath(path, trace.directory))
        status = sl_fail_errno("cannot use '%s'", path);
    free(path);
    path = sl_format("%s/" NAME ".otf2", trace.directory);
    status = status == SL_OK ? sl_draft_try(path) : status;
    free(path);
    return status;
}

static sl_status claim_directory(void)
{
    sl_status status = sl_make_folders(trace.directory, ACCESSPERMS);
    static const char *const names[] = {NAME ".otf2", NAME ".def", NAME};
    for (size_t i = 0; i < SL_COUNT_OF(names) && status == SL_OK; i++)
        status = require_absent(names[i]);
    return status;
}

static void open_archive(void)
{
    trace.archive =
        sl_otf2.Archive_Open(trace.directory, NAME, OTF2_FILEMODE_WRITE, SL_EVENT_CHUNK_BYTES,
                             OTF2_UNDEFINED_UINT64, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    if (!trace.archive)
        return;
    sl_recorder_prepare(trace.archive);
    sl_otf2.Archive_SetCreator(trace.archive, "Sluice");
    sl_otf2.Archive_SetProperty(trace.archive, SL_TRACE_VERSION_PROPERTY, SL_TRACE_VERSION, true);
}

/* OTF2 has only rank 0 make the events' directory, but hosts may not share a file system. */
static sl_status open_event_files(void)
{
    sl_otf2.Archive_SetCollectiveCallbacks(trace.archive, &sl_otf2_collectives, trace.comm, NULL,
                                           NULL);
    if (sl_otf2_failure())
        return SL_OK;
    char *path = sl_format("%s/" NAME, trace.directory);
    sl_status status = sl_make_folders(path, ACCESSPERMS);
    free(path);
    sl_otf2.Archive_OpenEvtFiles(trace.archive);
    return status;
}

static sl_status prepare(const char *setting)
{
    sl_status status = sl_otf2_open();
    if (status == SL_OK && sl_job.rank == 0)
        status = choose_directory(setting);
    status = agree(status);
    if (status == SL_OK)
        status = sl_bcast(trace.directory, sizeof trace.directory, SL_BYTE, 0, trace.comm);
    if (status != SL_OK)
        return status;
    status = claim_directory();
    if (status == SL_OK)
        open_archive();
    status = agree(status);
    if (status == SL_OK)
        status = agree(open_event_files());
    return status == SL_OK ? sl_measure_clock_offset(trace.comm, &trace.offsets[0]) : status;
}

/* An archive that has failed is left as it is, since closing it would write. */
static void release(void)
{
    sl_numbering_clear(&sl_traced_groups);
    sl_numbering_clear(&sl_traced_comms);
    sl_trace_forget_requests();
    sl_comm_release(trace.comm);
    trace.comm = NULL;
}

sl_status sl_trace_start(const char *directory, int64_t since_ns)
{
    if (trace.has_begun)
        return SL_OK;
    trace.has_begun = true;
    sl_status status = sl_comm_clone(SL_COMM_WORLD, &trace.comm);
    if (status != SL_OK)
        return status;
    status = prepare(directory);
    if (status != SL_OK) {
        release();
        return sl_fail(status, "cannot record a trace: %s", sl_failure_text());
    }
    sl_recorder_start(since_ns);
    return SL_OK;
}

/* A chunk must hold the longest definition, which is a group of all ranks or a map. */
static sl_status size_definitions(void)
{
    enum { MOST_BYTES_A_NUMBER = 9 };
    int64_t longest =
        SL_MAX((uint32_t)sl_job.size, SL_MAX(sl_traced_comms.count, sl_traced_groups.count));
    sl_status status =
        sl_allreduce(SL_IN_PLACE, &longest, 1, &sl_predefined_datatypes[SL_TYPE_INT64_T],
                     &sl_predefined_ops[SL_OP_MAX], trace.comm);
    uint64_t bytes = OTF2_CHUNK_SIZE_MIN + (uint64_t)longest * MOST_BYTES_A_NUMBER;
    if (status == SL_OK)
        sl_otf2.Archive_SetDefChunkSize(trace.archive, sl_job.rank == 0
                                                           ? SL_MIN(bytes, OTF2_CHUNK_SIZE_MAX)
                                                           : OTF2_UNDEFINED_UINT64);
    return status;
}

static sl_status complete(const struct sl_recorded *recorded)
{
    sl_status status = agree(SL_OK);
    if (status == SL_OK)
        status = sl_measure_clock_offset(trace.comm, &trace.offsets[1]);
    if (status == SL_OK)
        status = size_definitions();
    if (status != SL_OK)
        return status;
    sl_otf2.Archive_CloseEvtFiles(trace.archive);
    sl_otf2.Archive_OpenDefFiles(trace.archive);
    status = agree(sl_write_definitions(trace.archive, recorded, trace.offsets, trace.comm));
    if (status != SL_OK)
        return status;
    sl_otf2.Archive_CloseDefFiles(trace.archive);
    sl_otf2.Archive_Close(trace.archive);
    return agree(SL_OK);
}

void sl_trace_stop(void)
{
    if (!trace.comm)
        return;
    struct sl_recorded recorded = sl_recorder_stop();
    /* A rank that never comes is then reported as such, and no collective of the trace's fails. */
    sl_vote_to_finalize(false);
    if (complete(&recorded) != SL_OK && sl_job.rank == 0) {
        char *anchor = sl_format("%s/" NAME ".otf2", trace.directory);
        unlink(anchor);
        free(anchor);
        sl_warn("the trace is incomplete, and cannot be opened: %s", sl_failure_text());
    }
    free(recorded.event_counts);
    release();
}
