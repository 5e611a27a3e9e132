#include "mpi/traffic/reporting.h"

#include "base/settings.h"
#include "boot/boot.h"
#include "mpi/traffic/convoy.h"
#include "mpi/traffic/sampler.h"
#include "report/destination.h"
#include "report/document.h"
#include "report/page.h"

#include <stdlib.h>

static struct sl_recording *recording;
static struct sl_destination destination;
static struct sl_report report;
static time_t began_s;

sl_status sl_reporting_start(void)
{
    if (!sl_job.is_reported)
        return SL_OK;
    if (sl_job.rank == 0 && sl_destination_check(sl_settings.report, &destination) != SL_OK)
        return SL_ERR_OTHER;
    sl_convoy_start();
    began_s = time(NULL);
    recording = sl_recording_begin();
    return sl_sampler_start(recording);
}

static void warn_unless_done(sl_status status)
{
    if (status != SL_OK)
        sl_warn("%s", sl_failure_text());
}

static void add_digest(const void *digest, size_t length)
{
    warn_unless_done(sl_report_add(&report, digest, length));
}

static void write_files(void)
{
    sl_report_finish(&report);
    json_t *document = sl_report_document(&report, began_s);
    /* The program itself may have written a file of that name meanwhile. */
    sl_status status = sl_destination_check_data(&destination);
    warn_unless_done(status == SL_OK ? sl_page_write_data(destination.data, document) : status);
    warn_unless_done(sl_page_write(destination.page, sl_traffic_js, document));
    json_decref(document);
}

void sl_reporting_finish(void)
{
    if (!recording)
        return;
    sl_sampler_stop();
    size_t length;
    void *digest = sl_recording_end(recording, &length);
    recording = NULL;
    sl_convoy_run(digest, length, add_digest);
    free(digest);
    if (report.answer_count > 0)
        write_files();
    sl_report_free(&report);
}
