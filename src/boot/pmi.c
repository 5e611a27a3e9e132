#include "boot/pmi.h"

#include "base/compiler.h"
#include "base/text.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

bool sl_pmi_parse(const char *bytes, size_t length, struct sl_pmi_line *line)
{
    line->field_count = 0;
    if (length >= sizeof line->text || memchr(bytes, '\0', length) || memchr(bytes, '\n', length))
        return false;
    memcpy(line->text, bytes, length);
    line->text[length] = '\0';
    for (char *rest = line->text; rest;) {
        bool runs_to_end = strncmp(rest, "message=", strlen("message=")) == 0;
        char *value = strsep(&rest, runs_to_end ? "" : " ");
        char *key = strsep(&value, "=");
        if (!value)
            continue; /* Launchers put plain words in their error replies. */
        if (line->field_count == SL_PMI_MAX_FIELDS)
            return false;
        line->fields[line->field_count++] = (struct sl_pmi_field){key, value};
    }
    return line->field_count > 0 && strcmp(line->fields[0].key, "cmd") == 0;
}

const char *sl_pmi_text(const struct sl_pmi_line *line, const char *key)
{
    for (int i = 0; i < line->field_count; i++)
        if (strcmp(line->fields[i].key, key) == 0)
            return line->fields[i].value;
    return "";
}

int sl_pmi_number(const struct sl_pmi_line *line, const char *key, int otherwise)
{
    int64_t number = otherwise;
    sl_parse_integer(sl_pmi_text(line, key), INT_MIN, INT_MAX, &number);
    return (int)number;
}

/* Steps over `prefix` and a number of at least `least`. */
static bool take_number(const char **text, const char *prefix, int least, int64_t *out)
{
    if (strncmp(*text, prefix, strlen(prefix)) != 0)
        return false;
    const char *digits = *text + strlen(prefix);
    char *rest;
    *out = strtoll(digits, &rest, 10);
    *text = rest;
    return rest != digits && *out >= least && *out <= INT_MAX / 2;
}

/* "(vector,(0,2,4),(2,1,8))" deals 4 ranks each to hosts 0 and 1, and then 8 to host 2. With
 * ranks to spare it starts again. */
bool sl_pmi_map_ranks(const char *mapping, int ranks, int *host_of)
{
    int placed = 0;
    const char *opening = "(vector,(";
    do {
        int64_t first, hosts, each;
        if (!take_number(&mapping, opening, 0, &first) || !take_number(&mapping, ",", 1, &hosts) ||
            !take_number(&mapping, ",", 1, &each))
            return false;
        for (int64_t slot = 0; slot < hosts * each && placed < ranks; slot++) {
            if (first + slot / each >= ranks)
                return false;
            host_of[placed++] = (int)(first + slot / each);
        }
        opening = "),(";
    } while (strcmp(mapping, "))") != 0);
    for (int rank = placed; rank < ranks; rank++)
        host_of[rank] = host_of[rank - placed];
    return true;
}
