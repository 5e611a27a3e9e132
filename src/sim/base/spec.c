#include "sim/base/spec.h"

#include "base/memory.h"
#include "base/text.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static char *trim(char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    for (char *end = text + strlen(text); end > text && isspace((unsigned char)end[-1]);)
        *--end = '\0';
    return text;
}

static void append_name(char list[SL_FAILURE_TEXT_BYTES], const char *name)
{
    size_t used = strlen(list);
    snprintf(list + used, SL_FAILURE_TEXT_BYTES - used, "%s%s", used ? ", " : "", name);
}

void sim_spec_open(struct sim_spec *spec, const char *text)
{
    *spec = (struct sim_spec){.text = text, .copy = sl_copy_text(text)};
    char *rest = spec->copy;
    spec->name = trim(strsep(&rest, ":"));
    while (rest && spec->item_count < SIM_SPEC_MOST_ITEMS) {
        char *value = trim(strsep(&rest, ",")),
             *key = strchr(value, '=') ? strsep(&value, "=") : NULL;
        if (key || *value)
            spec->items[spec->item_count++] =
                (struct sim_spec_item){.key = key ? trim(key) : NULL, .value = trim(value)};
    }
}

void sim_spec_close(struct sim_spec *spec)
{
    free(spec->copy);
}

const char *sim_spec_text(struct sim_spec *spec, const char *key)
{
    bool may_be_unnamed = spec->known_count == 0;
    if (spec->known_count < SIM_SPEC_MOST_ITEMS)
        spec->known_keys[spec->known_count++] = key;
    for (int i = 0; i < spec->item_count && spec->status == SL_OK; i++) {
        struct sim_spec_item *item = &spec->items[i];
        if (item->key ? strcasecmp(item->key, key) == 0 : may_be_unnamed) {
            item->is_taken = true;
            return item->value;
        }
    }
    return NULL;
}

static bool read_value(struct sim_spec *spec, const char *key, const char *text,
                       enum sim_quantity quantity, double least, double most, void *out)
{
    char what[SL_FAILURE_TEXT_BYTES];
    snprintf(what, sizeof what, "%s: %s", spec->name, key);
    spec->status = sim_quantity_read(quantity, what, text, least, most, out);
    return spec->status == SL_OK;
}

bool sim_spec_read(struct sim_spec *spec, const char *key, enum sim_quantity quantity, double least,
                   double most, void *out)
{
    const char *text = sim_spec_text(spec, key);
    return text && read_value(spec, key, text, quantity, least, most, out);
}

bool sim_spec_word(struct sim_spec *spec, const char *key, const char *const *words, int *out)
{
    const char *text = sim_spec_text(spec, key);
    if (!text)
        return false;
    size_t count = 0;
    while (words[count])
        count++;
    const char *const *word = sim_find_row(key, text, words, count, sizeof *words);
    if (word)
        *out = (int)(word - words);
    else
        spec->status = sl_fail(SL_ERR_ARG, "%s: %s", spec->name, sl_failure_text());
    return word;
}

int sim_spec_sizes(struct sim_spec *spec, const char *key, int *sizes, int most_count)
{
    const char *text = sim_spec_text(spec, key);
    if (!text)
        return 0;
    char *copy = sl_copy_text(text);
    int count = 0;
    for (char *rest = copy; rest && spec->status == SL_OK; count++) {
        if (count == most_count)
            spec->status =
                sl_fail(SL_ERR_ARG, "%s: %s takes at most %d numbers", spec->name, key, most_count);
        else
            read_value(spec, key, strsep(&rest, "xX*"), SIM_WHOLE, 1, INT_MAX, &sizes[count]);
    }
    free(copy);
    return spec->status == SL_OK ? count : 0;
}

static sl_status refuse_item(const struct sim_spec *spec, const struct sim_spec_item *item)
{
    char known[SL_FAILURE_TEXT_BYTES] = "";
    for (int i = 0; i < spec->known_count; i++) {
        if (item->key && strcasecmp(item->key, spec->known_keys[i]) == 0)
            return sl_fail(SL_ERR_ARG, "%s: %s is given twice", spec->name, item->key);
        append_name(known, spec->known_keys[i]);
    }
    return sl_fail(SL_ERR_ARG, "%s has no parameter '%.40s'; it takes %s", spec->name,
                   item->key ? item->key : item->value, *known ? known : "none");
}

sl_status sim_spec_check(struct sim_spec *spec)
{
    for (int i = 0; i < spec->item_count && spec->status == SL_OK; i++)
        if (!spec->items[i].is_taken)
            spec->status = refuse_item(spec, &spec->items[i]);
    return spec->status;
}

const void *sim_find_row(const char *what, const char *name, const void *rows, size_t count,
                         size_t row_bytes)
{
    char names[SL_FAILURE_TEXT_BYTES] = "";
    for (size_t i = 0; i < count; i++) {
        const char *const *row = (const void *)((const char *)rows + i * row_bytes);
        if (strcasecmp(*row, name) == 0)
            return row;
        append_name(names, *row);
    }
    sl_fail(SL_ERR_ARG, "there is no %s '%.40s'; choose from %s", what, name, names);
    return NULL;
}
