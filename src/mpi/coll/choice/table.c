/* A tuning table's file: where it is, and reading and writing it whole. */
#include "mpi/coll/choice/table.h"

#include "base/draft.h"
#include "base/memory.h"
#include "base/settings.h"
#include "base/text.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void sl_tuning_add(struct sl_tuning *tuning, enum sl_collective collective, struct sl_rule rule)
{
    if ((tuning->count & (tuning->count - 1)) == 0)
        tuning->rules =
            sl_resize(tuning->rules, SL_MAX(2 * tuning->count, 1), sizeof *tuning->rules);
    tuning->rules[tuning->count++] = (struct sl_tuned_rule){rule, collective};
}

void sl_tuning_clear(struct sl_tuning *tuning)
{
    free(tuning->rules);
    free(tuning->other_members);
    *tuning = (struct sl_tuning){0};
}

void sl_tuning_use(const struct sl_tuning *tuning)
{
    size_t counts[SL_COLLECTIVE_COUNT] = {0};
    for (size_t i = 0; i < tuning->count; i++)
        counts[tuning->rules[i].collective]++;
    for (enum sl_collective collective = 0; collective < SL_COLLECTIVE_COUNT; collective++) {
        size_t count = counts[collective];
        free(sl_tuned_rules[collective]);
        sl_tuned_rules[collective] =
            count ? sl_alloc_zeroed(count + 1, sizeof(struct sl_rule)) : NULL;
    }
    for (size_t i = tuning->count; i-- > 0;) {
        enum sl_collective collective = tuning->rules[i].collective;
        sl_tuned_rules[collective][--counts[collective]] = tuning->rules[i].rule;
    }
}

bool sl_tuning_path(char path[PATH_MAX])
{
    bool is_auto = sl_find_word(sl_settings.tuning, (const char *const[]){"auto", NULL}) == 0;
    bool is_named = !is_auto && !sl_names_no_file(sl_settings.tuning);
    const char *config = getenv("XDG_CONFIG_HOME"), *home = getenv("HOME");
    *path = '\0';
    if (is_named)
        snprintf(path, PATH_MAX, "%s", sl_settings.tuning);
    else if (is_auto && config && *config == '/')
        snprintf(path, PATH_MAX, "%s/sluice/tuning.json", config);
    else if (is_auto && home && *home)
        snprintf(path, PATH_MAX, "%s/.config/sluice/tuning.json", home);
    return is_named;
}

static sl_status read_stream(FILE *file, struct sl_tuning *tuning)
{
    char *text = sl_alloc(SL_TUNING_MOST_BYTES + 1);
    size_t length = fread(text, 1, SL_TUNING_MOST_BYTES + 1, file);
    sl_status status;
    if (ferror(file))
        status = sl_fail_errno("cannot read it");
    else if (length > SL_TUNING_MOST_BYTES)
        status = sl_fail(SL_ERR_ARG, "it has more than %d MiB", SL_TUNING_MOST_BYTES / SL_MIB);
    else
        status = sl_tuning_parse(text, length, tuning);
    free(text);
    return status;
}

sl_status sl_tuning_read(const char *path, struct sl_tuning *tuning)
{
    FILE *file = fopen(path, "re");
    if (!file) {
        /* A job may run as a user who cannot enter the home that its environment names. */
        bool is_absent = errno == ENOENT || errno == ENOTDIR || errno == EACCES;
        sl_fail_errno("cannot open the tuning table %s", path);
        return is_absent ? SL_ERR_NO_SUCH_FILE : SL_ERR_OTHER;
    }
    sl_status status = read_stream(file, tuning);
    fclose(file);
    /* The end of a long path says more than its start, and the cause must not be cut off. */
    const char *end = path + SL_MAX(strlen(path), 80) - 80;
    return status == SL_OK ? SL_OK
                           : sl_fail(SL_ERR_OTHER, "tuning table %s%s: %s", end > path ? "..." : "",
                                     end, sl_failure_text());
}

static void print_range(FILE *file, const char *name, struct sl_bounds range)
{
    fprintf(file, ", \"%s\": [%" PRId64 ", ", name, range.least);
    if (range.most == INT64_MAX)
        fputs("null]", file);
    else
        fprintf(file, "%" PRId64 "]", range.most);
}

/* A rule a line, for people to read and edit. The only strings are the catalogue's names. */
static void print_table(FILE *file, const void *data)
{
    const struct sl_tuning *tuning = data;
    fprintf(file, "{\n\"version\": %d,\n", SL_TUNING_VERSION);
    if (tuning->other_members)
        fprintf(file, "%s,\n", tuning->other_members);
    fputs("\"rules\": [\n", file);
    for (size_t i = 0; i < tuning->count; i++) {
        const struct sl_rule *rule = &tuning->rules[i].rule;
        fprintf(file, "{\"collective\": \"%s\"", sl_collective_names[tuning->rules[i].collective]);
        print_range(file, "hosts", rule->hosts);
        print_range(file, "ranks_per_host", rule->ranks_per_host);
        if (rule->crowding != SL_CROWDED_OR_NOT)
            fprintf(file, ", \"crowded\": %s", rule->crowding == SL_CROWDED ? "true" : "false");
        print_range(file, "bytes", rule->bytes);
        fprintf(file, ", \"algorithm\": \"%s\"}%s\n", sl_method_names[rule->method],
                i + 1 < tuning->count ? "," : "");
    }
    fputs("]\n}\n", file);
}

sl_status sl_tuning_write(const char *path, const struct sl_tuning *tuning)
{
    return sl_draft_write(path, print_table, tuning);
}
