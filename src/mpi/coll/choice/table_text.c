/* From a tuning table's text to its rules. */
#include "base/files.h"
#include "mpi/coll/choice/table.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

enum { THE_MEMBER = -1 };

/* Jansson does not keep where values stood, so a faulty one is found again by stepping over those
 * before it, in text that is known to be sound. */
struct cursor {
    const char *at, *end;
};

static void skip_punctuation(struct cursor *cursor)
{
    while (cursor->at < cursor->end && strchr(" \t\r\n,:", *cursor->at))
        cursor->at++;
}

/* Steps over one value or key. Returns false if it is the string `sought`, or if there is none. */
static bool step_over(struct cursor *cursor, const char *sought)
{
    json_error_t error;
    json_t *value = json_loadb(cursor->at, (size_t)(cursor->end - cursor->at),
                               JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, &error);
    bool goes_on = value && !(json_is_string(value) && !strcmp(json_string_value(value), sought));
    cursor->at += value ? error.position : 0;
    json_decref(value);
    skip_punctuation(cursor);
    return goes_on;
}

/* From an object's brace to the value of its member, or to its end. */
static void enter_member(struct cursor *cursor, const char *key)
{
    skip_punctuation(cursor);
    cursor->at++;
    while (step_over(cursor, key))
        step_over(cursor, "");
}

/* The line of a member of the table, or with `index` and perhaps `key`, of a part of that. */
static int line_of(struct cursor text, const char *member, long index, const char *key)
{
    struct cursor cursor = text;
    enter_member(&cursor, member);
    if (index != THE_MEMBER) {
        cursor.at++;
        for (skip_punctuation(&cursor); index > 0; index--)
            step_over(&cursor, "");
    }
    if (key)
        enter_member(&cursor, key);
    int line = 1;
    for (; text.at < cursor.at; text.at++)
        line += *text.at == '\n';
    return line;
}

static sl_status read_range(const json_t *value, const char *key, struct sl_bounds *range)
{
    const json_t *least = json_array_get(value, 0), *most = json_array_get(value, 1);
    *range = (struct sl_bounds){json_integer_value(least),
                                json_is_null(most) ? INT64_MAX : json_integer_value(most)};
    if (json_array_size(value) != 2 || !json_is_integer(least) ||
        !(json_is_integer(most) || json_is_null(most)) || range->least < 0 ||
        range->least > range->most)
        return sl_fail(SL_ERR_ARG, "%s must be a range, such as [2, 8], or [2, null] for no end",
                       key);
    return SL_OK;
}

static sl_status read_member(const char *key, const json_t *value, struct sl_tuned_rule *tuned)
{
    struct sl_rule *rule = &tuned->rule;
    bool is_collective = strcmp(key, "collective") == 0;
    if (is_collective || strcmp(key, "algorithm") == 0) {
        if (!json_is_string(value))
            return sl_fail(SL_ERR_ARG, "a rule needs \"%s\", with a name in quotes", key);
        return is_collective
                   ? sl_find_collective(json_string_value(value), &tuned->collective)
                   : sl_find_method(tuned->collective, json_string_value(value), &rule->method);
    }
    if (strcmp(key, "crowded") == 0) {
        rule->crowding = json_is_true(value) ? SL_CROWDED : SL_NOT_CROWDED;
        return json_is_boolean(value) ? SL_OK
                                      : sl_fail(SL_ERR_ARG, "crowded must be true or false");
    }
    struct sl_bounds *range = strcmp(key, "hosts") == 0            ? &rule->hosts
                              : strcmp(key, "ranks_per_host") == 0 ? &rule->ranks_per_host
                              : strcmp(key, "bytes") == 0          ? &rule->bytes
                                                                   : NULL;
    return range ? read_range(value, key, range)
                 : sl_fail(SL_ERR_ARG,
                           "a rule has no \"%.32s\", but collective, hosts, ranks_per_host, "
                           "crowded, bytes and algorithm",
                           key);
}

/* On failure, `*key` is the member at fault. */
static sl_status read_rule(json_t *object, struct sl_tuning *tuning, const char **key)
{
    const struct sl_bounds any = {0, INT64_MAX};
    struct sl_tuned_rule tuned = {.rule = {any, any, any, SL_CROWDED_OR_NOT, SL_NO_METHOD}};
    sl_status status = SL_OK;
    for (const char *const *needed = (const char *const[]){"collective", "algorithm", NULL};
         *needed && status == SL_OK; needed++) {
        *key = json_object_get(object, *needed) ? *needed : NULL;
        status = read_member(*needed, json_object_get(object, *needed), &tuned);
    }
    for (void *member = json_object_iter(object); member && status == SL_OK;
         member = json_object_iter_next(object, member)) {
        *key = json_object_iter_key(member);
        status = read_member(*key, json_object_iter_value(member), &tuned);
    }
    if (status == SL_OK)
        sl_tuning_add(tuning, tuned.collective, tuned.rule);
    return status;
}

static sl_status read_table(const json_t *table, struct cursor text, struct sl_tuning *tuning)
{
    const json_t *version = json_object_get(table, "version");
    const json_t *rules = json_object_get(table, "rules");
    if (json_integer_value(version) > SL_TUNING_VERSION)
        return sl_fail(SL_ERR_ARG, "line %d: version %lld is for a later release of Sluice",
                       line_of(text, "version", THE_MEMBER, NULL), json_integer_value(version));
    if (json_integer_value(version) != SL_TUNING_VERSION)
        return sl_fail(SL_ERR_ARG, "line %d: a table has \"version\": %d",
                       version ? line_of(text, "version", THE_MEMBER, NULL) : 1, SL_TUNING_VERSION);
    if (!json_is_array(rules) || json_array_size(rules) > SL_TUNING_MOST_RULES)
        return sl_fail(SL_ERR_ARG, "line %d: a table has \"rules\", a list of at most %d",
                       rules ? line_of(text, "rules", THE_MEMBER, NULL) : 1, SL_TUNING_MOST_RULES);
    for (size_t i = 0; i < json_array_size(rules); i++) {
        const char *key = NULL;
        if (read_rule(json_array_get(rules, i), tuning, &key) != SL_OK)
            return sl_fail(SL_ERR_ARG, "line %d: %s", line_of(text, "rules", (long)i, key),
                           sl_failure_text());
    }
    return SL_OK;
}

sl_status sl_tuning_parse(const char *text, size_t length, struct sl_tuning *tuning)
{
    size_t mark_bytes = strlen(SL_BYTE_ORDER_MARK);
    bool has_mark = length >= mark_bytes && memcmp(text, SL_BYTE_ORDER_MARK, mark_bytes) == 0;
    struct cursor cursor = {has_mark ? text + mark_bytes : text, text + length};
    json_error_t error;
    json_t *table =
        json_loadb(cursor.at, (size_t)(cursor.end - cursor.at), JSON_REJECT_DUPLICATES, &error);
    *tuning = (struct sl_tuning){0};
    sl_status status = table ? read_table(table, cursor, tuning)
                             : sl_fail(SL_ERR_ARG, "line %d: %s", error.line, error.text);
    json_object_del(table, "version");
    json_object_del(table, "rules");
    if (status != SL_OK)
        sl_tuning_clear(tuning);
    else if (json_object_size(table) > 0)
        tuning->other_members = json_dumps(table, JSON_EMBED);
    json_decref(table);
    return status;
}
