/* `sluice why`: what became of a job that has failed, or what a running one is waiting for. */
#include "base/settings.h"
#include "base/text.h"
#include "cli/cli.h"
#include "inspect/explain.h"
#include "inspect/fields.h"
#include "inspect/folder.h"

#include <string.h>
#include <sys/stat.h>

/* Takes the record. */
static sl_status explain(json_t *record, bool is_live, int rank)
{
    json_int_t size = sl_number_field(record, "size");
    if (rank < size)
        sl_explain(stdout, record, is_live, rank);
    json_decref(record);
    return rank < size ? SL_OK
                       : sl_fail(SL_ERR_ARG, "--rank is %d, but the job's last rank is %lld", rank,
                                 size - 1);
}

static sl_status explain_file(const char *path, int rank)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return sl_fail_errno("cannot read %.160s", path);
    json_t *record;
    sl_status status = sl_record_read(file, &record);
    fclose(file);
    if (status != SL_OK)
        return sl_fail(status, "%.140s: %s", path, sl_failure_text());
    return explain(record, false, rank);
}

static sl_status explain_newest(const char *folder, int rank)
{
    char path[PATH_MAX];
    sl_status status = sl_folder_newest(folder, path);
    if (status != SL_OK)
        return status;
    printf("The newest record is %s.\n", path);
    return explain_file(path, rank);
}

static sl_status explain_job(const struct sl_live_job *job, int rank)
{
    struct sl_record_draft draft = {.is_live = true, .rank_of_interest = rank};
    sl_status status =
        sl_live_read(job, &(struct sl_logbook_reader){sl_record_draft_take, &draft, false});
    json_t *record = sl_record_draft_finish(&draft, NULL);
    if (status == SL_OK && record)
        return explain(record, true, rank);
    if (status == SL_OK)
        printf("No rank of process %d has called MPI_Init yet.\n", job->pid);
    json_decref(record);
    return status;
}

static sl_status explain_subject(const char *subject, int rank)
{
    struct stat file;
    if (subject && subject[strspn(subject, "0123456789")] != '\0')
        return stat(subject, &file) == 0 && S_ISDIR(file.st_mode) ? explain_newest(subject, rank)
                                                                  : explain_file(subject, rank);
    struct sl_live_job job;
    sl_status status = sl_live_find(subject, &job);
    if (status != SL_ERR_NAME)
        return status == SL_OK ? explain_job(&job, rank) : status;
    puts("No job of yours is running on this host.");
    return explain_newest(sl_settings.records, rank);
}

static sl_status run(int count, char **words)
{
    const char *subject = NULL;
    int64_t rank = SL_NO_RANK;
    for (int i = 0; i < count; i++) {
        const char *word = words[i];
        bool is_joined = strncmp(word, "--rank=", strlen("--rank=")) == 0;
        if (is_joined || strcmp(word, "--rank") == 0) {
            const char *number = is_joined ? strchr(word, '=') + 1 : ++i < count ? words[i] : "";
            if (!sl_parse_integer(number, 0, INT32_MAX, &rank))
                return sl_fail(SL_ERR_ARG, "--rank takes a rank, and was given '%.64s'", number);
        } else if (*word == '-' || subject) {
            return sl_fail(SL_ERR_ARG, "why does not take '%.64s'; see sluice why --help", word);
        } else {
            subject = word;
        }
    }
    return explain_subject(subject, (int)rank);
}

const struct sl_command sl_why_command = {
    .name = "why",
    .summary = "Say why a job has failed, or what each rank of a running one is waiting for",
    .help = "Usage: sluice why [--rank RANK] [RECORD | FOLDER | PID]\n\n"
            "Reads a failure record, or the newest in a folder, or asks the running job that\n"
            "has this launcher or rank. With none of them, it asks your one job on this host,\n"
            "or if there is none reads your newest record. The job is not disturbed.\n\n"
            "  --rank RANK  Show that rank's queues, credits, connections and events\n\n"
            "Example: sluice why --rank 3\n",
    .run = run,
};
