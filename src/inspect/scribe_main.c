/* sluice-scribe: writes the record of a job that has failed. See base/scribe.h. */
#include "inspect/folder.h"
#include "inspect/nearby.h"
#include "inspect/record.h"

#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

/* For a reader of standard error that has stalled. */
enum { PATIENCE_MS = 500 };

static json_t *make_record(struct sl_record_draft *draft, uint64_t nearby_job)
{
    struct sl_inbox inbox = {.reader =
                                 &(struct sl_logbook_reader){sl_record_draft_take, draft, false}};
    struct sl_launch_link input = {.fd = STDIN_FILENO, .write_fd = -1};
    while (sl_link_read(&input))
        sl_inbox_take(&inbox, &input);
    if (nearby_job)
        sl_nearby_read(nearby_job, &inbox);
    json_t *record = sl_record_draft_finish(draft, &inbox);
    sl_inbox_release(&inbox);
    return record;
}

static void save(const char *folder, uint64_t job_id, const json_t *record)
{
    /* A job that failed in MPI_Init has no number yet. */
    if (!job_id && getentropy(&job_id, sizeof job_id) != 0)
        job_id = (uint64_t)getpid();
    char path[PATH_MAX];
    sl_status status = sl_folder_add(folder, job_id, record, path);
    if (poll(&(struct pollfd){STDERR_FILENO, POLLOUT, 0}, 1, PATIENCE_MS) == 0)
        return;
    if (status == SL_OK)
        sl_warn("the failure is recorded; to see it: sluice why %s", path);
    else if (status != SL_ERR_FILE_EXISTS)
        sl_warn("the failure is not recorded: %s; set SLUICE_RECORDS to another folder, or to none",
                sl_failure_text());
}

int main(int argc, char **argv)
{
    if (argc != SL_SCRIBE_WORDS)
        sl_die("this program is run for a job that has failed; see sluice why --help");
    signal(SIGXFSZ, SIG_IGN);
    uint64_t nearby_job = strtoull(argv[SL_SCRIBE_JOB], NULL, 10);
    if (nearby_job && sl_folder_has_record(argv[SL_SCRIBE_FOLDER], nearby_job))
        return EXIT_SUCCESS;
    struct sl_record_draft draft = {.ending =
                                        (enum sl_ending)strtol(argv[SL_SCRIBE_ENDING], NULL, 10),
                                    .verdict = argv[SL_SCRIBE_VERDICT]};
    json_t *record = make_record(&draft, nearby_job);
    if (record)
        save(argv[SL_SCRIBE_FOLDER], draft.job_id, record);
    json_decref(record);
    return EXIT_SUCCESS;
}
