/* Digests go to rank 0 up a binomial tree, so no rank needs many connections. They go one at a
 * time, each after its length, and a length of zero ends a subtree's. */
#include "mpi/traffic/gather.h"

#include "base/memory.h"
#include "base/settings.h"
#include "boot/boot.h"
#include "mpi/comm/comm.h"
#include "mpi/datatype/datatype.h"
#include "mpi/p2p/batch.h"
#include "mpi/traffic/sampler.h"
#include "report/destination.h"
#include "report/document.h"
#include "report/page.h"
#include "stream/vote.h"

#include <stdlib.h>

enum { TAG = SL_TAG_UB };

static struct sl_recording *recording;
static struct sl_destination destination;
static time_t began_s;

sl_status sl_reporting_start(void)
{
    if (!sl_job.is_reported)
        return SL_OK;
    if (sl_job.rank == 0 && sl_destination_check(sl_settings.report, &destination) != SL_OK)
        return SL_ERR_OTHER;
    began_s = time(NULL);
    recording = sl_recording_begin();
    return sl_sampler_start(recording);
}

static void send_up(const void *bytes, size_t length)
{
    struct sl_batch batch = {0};
    int parent = sl_job.rank & (sl_job.rank - 1);
    sl_batch_send(&batch, bytes, (sl_count)length, SL_BYTE, parent, TAG, SL_COMM_WORLD);
    sl_batch_wait(&batch);
}

static bool receive(void *bytes, size_t length, int child)
{
    struct sl_batch batch = {0};
    sl_batch_receive(&batch, bytes, (sl_count)length, SL_BYTE, child, TAG, SL_COMM_WORLD);
    sl_batch_wait(&batch);
    return batch.status == SL_OK;
}

static void pass_on(struct sl_report *report, const void *digest, size_t length)
{
    if (sl_job.rank != 0) {
        send_up(&length, sizeof length);
        send_up(digest, length);
    } else if (sl_report_add(report, digest, length) != SL_OK) {
        sl_warn("%s", sl_failure_text());
    }
}

static void drain_child(struct sl_report *report, int child)
{
    size_t length;
    while (receive(&length, sizeof length, child) && length > 0) {
        void *digest = sl_alloc(length);
        if (receive(digest, length, child))
            pass_on(report, digest, length);
        free(digest);
    }
}

static void write_files(struct sl_report *report)
{
    sl_report_finish(report);
    json_t *document = sl_report_document(report, began_s);
    if (sl_page_write_data(destination.data, document) != SL_OK)
        sl_warn("%s", sl_failure_text());
    if (sl_page_write(destination.page, sl_traffic_js, document) != SL_OK)
        sl_warn("%s", sl_failure_text());
    json_decref(document);
}

void sl_reporting_finish(void)
{
    if (!recording)
        return;
    sl_sampler_stop();
    struct sl_report report = {0};
    size_t length;
    void *digest = sl_recording_end(recording, &length);
    recording = NULL;
    /* No digest may come to a rank that is still counting. */
    sl_vote(false);
    pass_on(&report, digest, length);
    free(digest);
    for (int step = 1; !(sl_job.rank & step) && sl_job.rank + step < sl_job.size; step *= 2)
        drain_child(&report, sl_job.rank + step);
    if (sl_job.rank != 0)
        send_up(&(size_t){0}, sizeof(size_t));
    /* A rank that hung up now could lose what it has yet to get through. */
    sl_vote(false);
    if (report.answer_count > 0)
        write_files(&report);
    sl_report_free(&report);
}
