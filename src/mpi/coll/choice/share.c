#include "mpi/coll/choice/share.h"

#include "base/memory.h"
#include "base/settings.h"
#include "base/text.h"
#include "boot/boot.h"
#include "mpi/coll/choice/table.h"

#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PIECE_KEY "sluice-choices-%zu"
#define ENCODING sodium_base64_VARIANT_URLSAFE_NO_PADDING

enum { KEY_BYTES = 40, PIECE_BYTES = (SL_BOOT_VALUE_BYTES - 1) / 4 * 3 };

/* Piece 0. The rules follow it. */
static struct summary {
    uint64_t job_id; /* It rides along, so that it costs the start nothing. */
    uint64_t rule_count;
    struct sl_forced forced;
    uint8_t is_reproducible;
    uint8_t is_reported, is_traced;
} summary;

static struct sl_tuning tuning;
static bool is_publisher;

static sl_status put_piece(size_t number, const void *bytes, size_t length)
{
    char key[KEY_BYTES], text[SL_BOOT_VALUE_BYTES];
    snprintf(key, sizeof key, PIECE_KEY, number);
    return sl_boot_put(key, sodium_bin2base64(text, sizeof text, bytes, length, ENCODING));
}

static sl_status get_piece(size_t number, void *bytes, size_t length)
{
    char key[KEY_BYTES], text[SL_BOOT_VALUE_BYTES];
    size_t got_length = 0;
    snprintf(key, sizeof key, PIECE_KEY, number);
    sl_status status = sl_boot_get(0, key, text);
    if (status == SL_OK &&
        (sodium_base642bin(bytes, length, text, strlen(text), NULL, &got_length, NULL, ENCODING) ||
         got_length != length))
        return sl_fail(SL_ERR_OTHER, "rank 0 runs another release of Sluice");
    return status;
}

static sl_status move_rules(void)
{
    sl_status status = SL_OK;
    size_t bytes = tuning.count * sizeof *tuning.rules;
    for (size_t done = 0; done < bytes && status == SL_OK; done += PIECE_BYTES) {
        char *piece = (char *)tuning.rules + done;
        size_t number = 1 + done / PIECE_BYTES, length = SL_MIN(bytes - done, PIECE_BYTES);
        status = is_publisher ? put_piece(number, piece, length) : get_piece(number, piece, length);
    }
    return status;
}

/* Every rank pays for each rule at start-up. */
static void drop_rules_for_larger_jobs(void)
{
    size_t kept = 0;
    for (size_t i = 0; i < tuning.count; i++) {
        const struct sl_rule *rule = &tuning.rules[i].rule;
        if (rule->hosts.least <= sl_job.size && rule->ranks_per_host.least <= sl_job.size)
            tuning.rules[kept++] = tuning.rules[i];
    }
    tuning.count = kept;
}

static sl_status read_choices(void)
{
    if (getentropy(&summary.job_id, sizeof summary.job_id) != 0)
        return sl_fail_errno("cannot draw a number for the job");
    summary.job_id |= 1;
    summary.forced = (struct sl_forced){0};
    if (sl_force(&summary.forced, sl_settings.algorithm) != SL_OK)
        return sl_fail(SL_ERR_ARG, "SLUICE_ALGORITHM: %s", sl_failure_text());
    char path[PATH_MAX];
    bool is_named = sl_tuning_path(path);
    sl_status status = *path ? sl_tuning_read(path, &tuning) : SL_OK;
    if (status != SL_OK && (is_named || status != SL_ERR_NO_SUCH_FILE))
        return SL_ERR_OTHER;
    drop_rules_for_larger_jobs();
    summary.rule_count = tuning.count;
    /* A spawned job inherits the setting, and would write over its parent's report. */
    summary.is_reported = !sl_names_no_file(sl_settings.report) && !sl_job.is_spawned;
    summary.is_traced = !sl_names_no_file(sl_settings.trace);
    summary.is_reproducible = sl_settings.reproducible != 0;
    return SL_OK;
}

static sl_status publish(void)
{
    is_publisher = true;
    sl_status status = read_choices();
    if (status != SL_OK || sl_job.size == 1)
        return status;
    status = put_piece(0, &summary, sizeof summary);
    return status == SL_OK ? move_rules() : status;
}

sl_status sl_choices_publish(void)
{
    is_publisher = false;
    return sl_boot_lead(publish);
}

static sl_status fetch_choices(void)
{
    sl_status status = get_piece(0, &summary, sizeof summary);
    if (status != SL_OK || summary.rule_count == 0)
        return status;
    tuning.count = summary.rule_count;
    tuning.rules = sl_resize(NULL, tuning.count, sizeof *tuning.rules);
    return move_rules();
}

sl_status sl_choices_adopt(void)
{
    sl_status status = is_publisher ? SL_OK : fetch_choices();
    if (status == SL_OK) {
        sl_job.id = summary.job_id;
        sl_job.is_reported = summary.is_reported;
        sl_job.is_traced = summary.is_traced;
        sl_tuning_use(&tuning);
        sl_forced_by_setting = summary.forced;
        sl_settings.reproducible = summary.is_reproducible;
    }
    sl_tuning_clear(&tuning);
    return status;
}
