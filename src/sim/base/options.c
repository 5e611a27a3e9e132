#include "sim/base/options.h"

#include "base/text.h"

#include <string.h>
#include <strings.h>

enum { HELP_COLUMN = 28, NEAR_EDITS = 3 };

static sl_status choose(const struct sim_option *option, const char *text, int *out)
{
    const char *word = option->value;
    for (int position = 0; *word; position++) {
        size_t length = strcspn(word, "|");
        if (length == strlen(text) && strncasecmp(word, text, length) == 0) {
            *out = position;
            return SL_OK;
        }
        word += length + (word[length] == '|');
    }
    return sl_fail(SL_ERR_ARG, "--%s takes %s, not '%s'", option->name, option->value, text);
}

static sl_status set(const struct sim_option *option, void *values, const char *text)
{
    void *variable = (char *)values + option->offset;
    char what[SL_DISTANCE_LIMIT];
    switch (option->type) {
    case SIM_TEXT:
        *(const char **)variable = text;
        return SL_OK;
    case SIM_CHOICE:
        return choose(option, text, variable);
    default:
        snprintf(what, sizeof what, "--%s", option->name);
        return sim_quantity_read(option->type, what, text, option->least, option->most, variable);
    }
}

void sim_options_preset(const struct sim_option_group *groups)
{
    for (; groups->table; groups++)
        for (const struct sim_option *option = groups->table; option->name; option++)
            if (option->preset && set(option, groups->values, option->preset) != SL_OK)
                sl_die("%s", sl_failure_text());
}

/* Returns NULL after a failure that suggests the nearest. */
static const struct sim_option *find(const struct sim_option_group *groups, const char *name,
                                     void **values)
{
    const char *nearest = NULL;
    int least_edits = NEAR_EDITS + 1;
    for (; groups->table; groups++) {
        for (const struct sim_option *option = groups->table; option->name; option++) {
            *values = groups->values;
            if (strcasecmp(option->name, name) == 0)
                return option;
            int edits = sl_edit_distance(name, option->name);
            if (edits < least_edits) {
                least_edits = edits;
                nearest = option->name;
            }
        }
    }
    if (nearest)
        sl_fail(SL_ERR_ARG, "there is no option --%s; did you mean --%s?", name, nearest);
    else
        sl_fail(SL_ERR_ARG, "there is no option --%s; --help lists them", name);
    return NULL;
}

/* Advances `words` past the option. */
static sl_status read_option(const struct sim_option_group *groups, char ***words, char **end)
{
    const char *word = *(*words)++, *equals = strchr(word, '=');
    if (strncmp(word, "--", 2) != 0)
        return sl_fail(SL_ERR_ARG, "'%s' is no option; --help lists them", word);
    char name[SL_DISTANCE_LIMIT];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(word + 2, "="), word + 2);
    void *values = NULL;
    const struct sim_option *option = find(groups, name, &values);
    if (!option)
        return SL_ERR_ARG;
    if (option->type == SIM_FLAG) {
        *(bool *)((char *)values + option->offset) = true;
        return equals ? sl_fail(SL_ERR_ARG, "--%s takes no value", option->name) : SL_OK;
    }
    if (equals)
        return set(option, values, equals + 1);
    if (*words == end || strncmp(**words, "--", 2) == 0)
        return sl_fail(SL_ERR_ARG, "--%s needs a value: %s", option->name, option->value);
    return set(option, values, *(*words)++);
}

sl_status sim_options_read(const struct sim_option_group *groups, int count, char **words)
{
    sl_status status = SL_OK;
    for (char **end = words + count; words < end && status == SL_OK;)
        status = read_option(groups, &words, end);
    return status;
}

void sim_option_print(const struct sim_option *option, FILE *file)
{
    int width = fprintf(file, "  --%s %s", option->name, option->value ? option->value : "");
    if (width > HELP_COLUMN - 2) {
        fputc('\n', file);
        width = 0;
    }
    fprintf(file, "%*s%s", HELP_COLUMN - width, "", option->help);
    if (option->preset)
        fprintf(file, " [%s]", option->preset);
    fputc('\n', file);
}

void sim_options_print(const struct sim_option *table, FILE *file)
{
    for (; table->name; table++)
        sim_option_print(table, file);
}
