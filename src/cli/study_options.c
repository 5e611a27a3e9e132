#include "base/clock.h"
#include "base/memory.h"
#include "base/settings.h"
#include "base/text.h"
#include "cli/study.h"
#include "stream/offload.h"

#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define COMMON_LETTERS "storj"

enum { LONGEST_BYTES = 16 << 20, MOST_ROUNDS = 99, MOST_MESSAGES = 10000000, LONGEST_GAP_S = 60 };

static const struct option OPTIONS[] = {
    {"size", required_argument, NULL, 's'},    {"transport", required_argument, NULL, 't'},
    {"offload", required_argument, NULL, 'o'}, {"rounds", required_argument, NULL, 'r'},
    {"json", no_argument, NULL, 'j'},          {"count", required_argument, NULL, 'c'},
    {"burst", required_argument, NULL, 'b'},   {"gap", required_argument, NULL, 'g'},
    {"compute", no_argument, NULL, 'w'},       {"save", required_argument, NULL, 'S'},
    {"load", required_argument, NULL, 'L'},    {0}};

void sl_choices_add(struct sl_choices *choices, const char *value)
{
    for (int i = 0; i < choices->count; i++)
        if (strcasecmp(choices->values[i], value) == 0)
            return;
    choices->values[choices->count++] = value;
}

const char *sl_transport_in_force(void)
{
    const struct sl_setting *setting = sl_setting_table;
    while (setting->value != &sl_settings.transport)
        setting++;
    return setting->choices[sl_settings.transport];
}

static sl_status add_choice(struct sl_choices *choices, const char *option, const char *value)
{
    if (!*value || strlen(value) >= SL_SETTING_TEXT_BYTES)
        return sl_fail(SL_ERR_ARG, "%s takes a text of 1 to %d bytes", option,
                       SL_SETTING_TEXT_BYTES - 1);
    if (choices->count == SL_STUDY_MOST_CHOICES)
        return sl_fail(SL_ERR_ARG, "%s can be given at most %d times", option, choices->count);
    sl_choices_add(choices, value);
    return SL_OK;
}

/* These two refuse a wrong value before any job has run. */

static sl_status read_transport(struct sl_study *study, const char *value)
{
    char assignment[2 * SL_SETTING_TEXT_BYTES];
    snprintf(assignment, sizeof assignment, "SLUICE_TRANSPORT=%s", value);
    sl_status status = sl_settings_load((char *[]){assignment, NULL});
    if (status == SL_OK)
        status = sl_settings_load(environ);
    return status == SL_OK ? add_choice(&study->transports, "--transport", value) : status;
}

static sl_status read_layout(struct sl_study *study, const char *value)
{
    sl_status status = sl_offload_parse(value, &(struct sl_offload){0});
    return status == SL_OK ? add_choice(&study->layouts, "--offload", value) : status;
}

static sl_status add_size(struct sl_study *study, const char *text)
{
    int64_t bytes;
    if (!sl_parse_bytes(text, &bytes) || bytes > LONGEST_BYTES)
        return sl_fail(SL_ERR_ARG, "--size takes sizes from 0 to 16M, such as 8,64K, and not '%s'",
                       text);
    int place = 0;
    while (place < study->size_count && study->sizes[place] < bytes)
        place++;
    if (place < study->size_count && study->sizes[place] == bytes)
        return SL_OK;
    if (study->size_count == SL_STUDY_MOST_SIZES)
        return sl_fail(SL_ERR_ARG, "--size takes at most %d sizes", SL_STUDY_MOST_SIZES);
    for (int i = study->size_count++; i > place; i--)
        study->sizes[i] = study->sizes[i - 1];
    study->sizes[place] = bytes;
    return SL_OK;
}

static sl_status read_sizes(struct sl_study *study, const char *list)
{
    char *copy = sl_copy_text(list), *rest = copy;
    sl_status status = SL_OK;
    while (rest && status == SL_OK)
        status = add_size(study, strsep(&rest, ","));
    free(copy);
    return status;
}

static sl_status read_number(const char *option, const char *text, int64_t most, int64_t *number)
{
    return sl_parse_integer(text, 1, most, number)
               ? SL_OK
               : sl_fail(SL_ERR_ARG, "%s takes a number from 1 to %lld, and not '%s'", option,
                         (long long)most, text);
}

static sl_status read_gap(const char *text, int64_t *gap_ns)
{
    static const char *const UNITS[] = {"ns", "us", "µs", "ms", "s", NULL};
    static const double NS_IN[] = {1, SL_NS_PER_US, SL_NS_PER_US, SL_NS_PER_MS, SL_NS_PER_S};
    char *rest;
    double number = strtod(text, &rest);
    int unit = number == 0 && !*rest ? 0 : sl_find_word(rest, UNITS);
    if (rest == text || unit < 0 || !isfinite(number) || number < 0 ||
        number * NS_IN[unit] > (double)LONGEST_GAP_S * SL_NS_PER_S)
        return sl_fail(SL_ERR_ARG, "--gap takes a time up to %ds, in ns, us, ms or s, and not '%s'",
                       LONGEST_GAP_S, text);
    *gap_ns = llround(number * NS_IN[unit]);
    return SL_OK;
}

static sl_status read_option(struct sl_study *study, int letter, const char *value)
{
    study->chooses_jobs |= !strchr("jSL", letter);
    switch (letter) {
    case 's':
        return read_sizes(study, value);
    case 't':
        return read_transport(study, value);
    case 'o':
        return read_layout(study, value);
    case 'r':
        return read_number("--rounds", value, MOST_ROUNDS, &study->rounds);
    case 'c':
        return read_number("--count", value, MOST_MESSAGES, &study->count);
    case 'b':
        return read_number("--burst", value, MOST_MESSAGES, &study->burst);
    case 'g':
        return read_gap(value, &study->gap_ns);
    case 'S':
    case 'L':
        *(letter == 'S' ? &study->save : &study->load) = value;
        return SL_OK;
    default:
        *(letter == 'j' ? &study->wants_json : &study->computes) = true;
        return SL_OK;
    }
}

sl_status sl_study_read(struct sl_study *study, const char *default_sizes, int count, char **words)
{
    /* getopt passes over the command's name, which lies before the words. */
    char **all = words - 1;
    opterr = 0;
    for (int next = optind = 1; next <= count; next = optind) {
        if (strcmp(all[next], "--") == 0) {
            study->mpiexec_words = all + next + 1;
            study->mpiexec_count = count - next;
            study->chooses_jobs = true;
            break;
        }
        int letter = getopt_long(count + 1, all, "+:", OPTIONS, NULL);
        if (letter == ':')
            return sl_fail(SL_ERR_ARG, "%s needs a value", all[next]);
        if (letter < 0 || (!strchr(COMMON_LETTERS, letter) && !strchr(study->letters, letter)))
            return sl_fail(SL_ERR_ARG, "there is no option '%s'; see sluice bench %s --help",
                           all[next], study->name);
        sl_status status = read_option(study, letter, optarg);
        if (status != SL_OK)
            return status;
    }
    return study->size_count > 0 ? SL_OK : read_sizes(study, default_sizes);
}
