#include "base/settings.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PREFIX "SLUICE_"

struct sl_settings sl_settings;

const struct sl_setting sl_setting_table[] = {
    {.name = "SLUICE_ALGORITHM",
     .type = SL_SETTING_TEXT,
     .text = &sl_settings.algorithm,
     .default_text = "auto",
     .takes = "auto, or a list such as bcast=pipeline,allreduce=ring",
     .help = "Algorithms that collectives use wherever they can, in place of the rules' choice."},
    {.name = "SLUICE_AUTHENTICATE",
     .type = SL_SETTING_CHOICE,
     .override = SL_OVERRIDE_AT_START_ALIKE,
     .value = &sl_settings.authenticate,
     .default_text = "headers",
     .choices = (const char *const[]){"headers", "all", NULL},
     .help = "How much of each UDP packet must prove that it comes from the job."},
    {.name = "SLUICE_BUDGET",
     .type = SL_SETTING_BYTES,
     .override = SL_OVERRIDE_AT_START,
     .value = &sl_settings.budget_bytes,
     .default_text = "16M",
     .least = INT64_C(64) << 10,
     .most = INT64_C(1) << 40,
     .help = "Payload that a rank holds for messages that it has not asked for yet."},
    {.name = "SLUICE_BUDGET_CEILING",
     .type = SL_SETTING_BYTES,
     .override = SL_OVERRIDE_ANY_TIME,
     .value = &sl_settings.budget_ceiling_bytes,
     .default_text = "256M",
     .least = INT64_C(64) << 10,
     .most = INT64_C(1) << 44,
     .help = "Memory, payloads and envelopes together, at which a stalled rank's budget stops "
             "growing."},
    {.name = "SLUICE_BUDGET_LIMIT",
     .type = SL_SETTING_BYTES,
     .override = SL_OVERRIDE_ANY_TIME,
     .value = &sl_settings.budget_limit_bytes,
     .default_text = "16T",
     .least = INT64_C(64) << 10,
     .most = INT64_C(1) << 44,
     .help = "Memory, counted as for the ceiling, that the budget does not grow past even to end a "
             "hang. The job fails instead. It does not lower SLUICE_BUDGET."},
    {.name = "SLUICE_CHECK",
     .type = SL_SETTING_SWITCH,
     .override = SL_OVERRIDE_AT_START_ALIKE,
     .value = &sl_settings.check,
     .default_text = "off",
     .help = "Whether ranks compare their arguments before each collective, and list what they "
             "have leaked at the end."},
    {.name = "SLUICE_CONGESTION",
     .type = SL_SETTING_CHOICE,
     .override = SL_OVERRIDE_AT_START_ALIKE,
     .value = &sl_settings.congestion,
     .default_text = "swift",
     .choices = (const char *const[]){"swift", "dctcp", "dcqcn", "mvcm", "rlcc", "none", NULL},
     .help = "The congestion control of the UDP transport."},
    {.name = "SLUICE_CREDITS",
     .type = SL_SETTING_CHOICE,
     .override = SL_OVERRIDE_AT_START_ALIKE,
     .value = &sl_settings.credits,
     .default_text = "on-demand",
     .choices = (const char *const[]){"on-demand", "static", NULL},
     .help = "Whether a rank lends its buffers to whoever is sending, or splits them evenly "
             "among all ranks (for comparison)."},
    {.name = "SLUICE_DEADLOCK_MS",
     .type = SL_SETTING_NUMBER,
     .override = SL_OVERRIDE_ANY_TIME,
     .value = &sl_settings.deadlock_ms,
     .default_text = "1000",
     .least = 0,
     .most = 86400000,
     .help =
         "Milliseconds that a rank waits before it looks for a deadlock. With 0, it never does."},
    {.name = "SLUICE_INTERFACES",
     .type = SL_SETTING_TEXT,
     .override = SL_OVERRIDE_AT_START,
     .text = &sl_settings.interfaces,
     .default_text = "all",
     .takes = "all, or names and subnets such as eth0,10.1.0.0/16",
     .help = "The network interfaces on which a rank may be reached from other hosts."},
    {.name = "SLUICE_OFFLOAD",
     .type = SL_SETTING_TEXT,
     .override = SL_OVERRIDE_AT_START,
     .text = &sl_settings.offload,
     .default_text = "collectives@auto",
     .takes = "none, data, matching or collectives; then @auto, @own, @cache, @any or @CPUS",
     .help = "How much the agent takes over while the program computes, and where it runs."},
    {.name = "SLUICE_PEER_TIMEOUT",
     .type = SL_SETTING_NUMBER,
     .value = &sl_settings.peer_timeout_s,
     .default_text = "10",
     .least = 1,
     .most = 86400,
     .help = "Seconds within which a host that is cut off ends the job."},
    {.name = "SLUICE_RECORDS",
     .type = SL_SETTING_TEXT,
     .text = &sl_settings.records,
     .default_text = "auto",
     .takes = "auto, none, or a folder",
     .help = "Where a job that fails leaves its record. With auto, in ~/.local/state/sluice."},
    {.name = "SLUICE_REPORT",
     .type = SL_SETTING_TEXT,
     .text = &sl_settings.report,
     .default_text = "none",
     .takes = "none, or a file that ends in .html",
     .help = "The page on which rank 0 reports the job's traffic at its end, with the same data "
             "beside it as JSON."},
    {.name = "SLUICE_REPRODUCIBLE",
     .type = SL_SETTING_SWITCH,
     .value = &sl_settings.reproducible,
     .default_text = "off",
     .help = "Whether a reduction's bits depend only on its inputs and the number of ranks."},
    {.name = "SLUICE_SUSPECT_MS",
     .type = SL_SETTING_NUMBER,
     .override = SL_OVERRIDE_ANY_TIME,
     .value = &sl_settings.suspect_ms,
     .default_text = "30000",
     .least = 0,
     .most = 86400000,
     .help = "Milliseconds for which threads that could end a deadlock must be idle before it is "
             "reported as suspected. With 0, it never is."},
    {.name = "SLUICE_SWAP",
     .type = SL_SETTING_SWITCH,
     .value = &sl_settings.swap,
     .default_text = "on",
     .help = "Whether mpiexec loads Sluice in place of the MPICH that a program was linked with."},
    {.name = "SLUICE_TRACE",
     .type = SL_SETTING_TEXT,
     .text = &sl_settings.trace,
     .default_text = "none",
     .takes = "none, or a folder",
     .help = "Where the job writes an OTF2 trace of its MPI calls."},
    {.name = "SLUICE_TRANSPORT",
     .type = SL_SETTING_CHOICE,
     .override = SL_OVERRIDE_AT_START_ALIKE,
     .value = &sl_settings.transport,
     .default_text = "auto",
     .choices = (const char *const[]){"auto", "shm", "tcp", "fabric", "udp", "shm+udp", NULL},
     .help = "With auto, shared memory within a host, and between hosts fabric if there is an RDMA "
             "card and tcp if not. With shm+udp, udp between hosts. Any other is used between "
             "all ranks."},
    {.name = "SLUICE_TUNING",
     .type = SL_SETTING_TEXT,
     .text = &sl_settings.tuning,
     .default_text = "auto",
     .takes = "auto, none, or a file",
     .help =
         "The tuning table for collectives. With auto, the one that sluice tune wrote, if any."},
    {.name = NULL},
};

static bool is_overridden[SL_COUNT_OF(sl_setting_table)];

/* Odd positions mean on. */
static const char *const SWITCH_WORDS[] = {"off",  "on", "no", "yes", "false",
                                           "true", "0",  "1",  NULL};

static const char *const *words_of(const struct sl_setting *setting)
{
    return setting->type == SL_SETTING_SWITCH ? SWITCH_WORDS : setting->choices;
}

void sl_setting_format(const struct sl_setting *setting, char text[SL_SETTING_TEXT_BYTES])
{
    if (setting->type == SL_SETTING_BYTES)
        sl_format_bytes(*setting->value, text);
    else if (setting->type == SL_SETTING_TEXT)
        snprintf(text, SL_SETTING_TEXT_BYTES, "%s", *setting->text);
    else if (setting->type == SL_SETTING_NUMBER)
        snprintf(text, SL_SETTING_TEXT_BYTES, "%" PRId64, *setting->value);
    else
        snprintf(text, SL_SETTING_TEXT_BYTES, "%s", words_of(setting)[*setting->value]);
}

void sl_setting_format_allowed(const struct sl_setting *setting, char text[SL_SETTING_TEXT_BYTES])
{
    if (setting->type == SL_SETTING_BYTES) {
        char least[SL_BYTES_TEXT], most[SL_BYTES_TEXT];
        snprintf(text, SL_SETTING_TEXT_BYTES, "a whole size from %s to %s",
                 sl_format_bytes(setting->least, least), sl_format_bytes(setting->most, most));
    } else if (setting->type == SL_SETTING_NUMBER) {
        snprintf(text, SL_SETTING_TEXT_BYTES, "a whole number from %" PRId64 " to %" PRId64,
                 setting->least, setting->most);
    } else if (setting->type == SL_SETTING_TEXT) {
        snprintf(text, SL_SETTING_TEXT_BYTES, "%s", setting->takes);
    } else if (setting->type == SL_SETTING_SWITCH) {
        snprintf(text, SL_SETTING_TEXT_BYTES, "on or off");
    } else {
        *text = '\0';
        for (const char *const *choice = setting->choices; *choice; choice++) {
            size_t used = strlen(text);
            const char *separator = used == 0 ? "" : choice[1] ? ", " : " or ";
            snprintf(text + used, SL_SETTING_TEXT_BYTES - used, "%s%s", separator, *choice);
        }
    }
}

static bool read_value(const struct sl_setting *setting, const char *text, int64_t *value)
{
    if (setting->type == SL_SETTING_BYTES)
        return sl_parse_bytes(text, value) && *value >= setting->least && *value <= setting->most;
    if (setting->type == SL_SETTING_NUMBER)
        return sl_parse_integer(text, setting->least, setting->most, value);
    int position = sl_find_word(text, words_of(setting));
    *value = setting->type == SL_SETTING_SWITCH ? position % 2 : position;
    return position >= 0;
}

/* SLUICE_TRACE=1 must not quietly make a folder of that name. */
static bool means_on(const char *text)
{
    return sl_find_word(text, SWITCH_WORDS) % 2 == 1;
}

static sl_status parse(const struct sl_setting *setting, const char *text)
{
    if (setting->type == SL_SETTING_TEXT && !means_on(text)) {
        *setting->text = text;
        return SL_OK;
    }
    int64_t value;
    if (setting->type != SL_SETTING_TEXT && read_value(setting, text, &value)) {
        *setting->value = value;
        return SL_OK;
    }
    char allowed[SL_SETTING_TEXT_BYTES];
    sl_setting_format_allowed(setting, allowed);
    return sl_fail(SL_ERR_ARG, "%s is '%.64s', but must be %s", setting->name, text, allowed);
}

/* The text after "NAME=" if the assignment is to this setting, or else NULL. */
static const char *assigned_text(const struct sl_setting *setting, const char *assignment)
{
    size_t length = strlen(setting->name);
    if (strncmp(assignment, setting->name, length) != 0 || assignment[length] != '=')
        return NULL;
    return assignment + length + 1;
}

sl_status sl_settings_load(char *const *environment)
{
    for (const struct sl_setting *setting = sl_setting_table; setting->name; setting++) {
        if (is_overridden[setting - sl_setting_table])
            continue;
        const char *text = NULL;
        for (char *const *entry = environment; entry && *entry && !text; entry++)
            text = assigned_text(setting, *entry);
        sl_status status = parse(setting, text && *text ? text : setting->default_text);
        if (status != SL_OK)
            return status;
    }
    return SL_OK;
}

void sl_setting_override(const struct sl_setting *setting, int64_t value)
{
    *setting->value = value;
    is_overridden[setting - sl_setting_table] = true;
}

void sl_setting_override_text(const struct sl_setting *setting, const char *text)
{
    if (is_overridden[setting - sl_setting_table])
        free((char *)*setting->text);
    *setting->text = sl_copy_text(*text ? text : setting->default_text);
    is_overridden[setting - sl_setting_table] = true;
}

static void warn_if_unknown(const char *assignment)
{
    char name[SL_DISTANCE_LIMIT];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(assignment, "="), assignment);
    const struct sl_setting *nearest = sl_setting_table;
    for (const struct sl_setting *setting = sl_setting_table; setting->name; setting++) {
        if (assigned_text(setting, assignment))
            return;
        if (sl_edit_distance(name, setting->name) < sl_edit_distance(name, nearest->name))
            nearest = setting;
    }
    sl_warn("%s is not a setting and has no effect; the nearest is %s", name, nearest->name);
}

void sl_settings_warn_unknown(char *const *environment)
{
    for (char *const *entry = environment; entry && *entry; entry++)
        if (strncmp(*entry, PREFIX, strlen(PREFIX)) == 0)
            warn_if_unknown(*entry);
}

int64_t sl_patience_ns(void)
{
    enum { DEFAULT_TIMEOUT_S = 10, PERCENT = 70 };
    int64_t timeout_s = sl_settings.peer_timeout_s ? sl_settings.peer_timeout_s : DEFAULT_TIMEOUT_S;
    return timeout_s * SL_NS_PER_S / 100 * PERCENT;
}
