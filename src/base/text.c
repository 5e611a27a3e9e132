#include "base/text.h"

#include "base/compiler.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#define BLANKS " \t\r\n"

enum { UNIT_BITS = 10 };
static const char *const UNITS[] = {"", "K", "M", "G", "T"};

static const char *skip_blanks(const char *text)
{
    return text + strspn(text, BLANKS);
}

/* Returns what follows the number, or NULL if there is none or it is too large. */
static const char *read_number(const char *text, int64_t *out)
{
    char *rest;
    errno = 0;
    *out = strtoimax(text, &rest, 10);
    return rest == text || errno ? NULL : skip_blanks(rest);
}

bool sl_parse_integer(const char *text, int64_t least, int64_t most, int64_t *out)
{
    int64_t number;
    const char *rest = read_number(text, &number);
    if (!rest || *rest || number < least || number > most)
        return false;
    *out = number;
    return true;
}

bool sl_parse_bytes(const char *text, int64_t *out)
{
    int64_t number;
    const char *rest = read_number(text, &number);
    if (!rest || number < 0)
        return false;
    size_t unit = SL_COUNT_OF(UNITS) - 1;
    while (unit > 0 && toupper((unsigned char)*rest) != *UNITS[unit])
        unit--;
    const char *const endings[] = {"", "B", unit ? "iB" : NULL, NULL};
    if (sl_find_word(rest + (unit > 0), endings) < 0 || number > INT64_MAX >> UNIT_BITS * unit)
        return false;
    *out = number << UNIT_BITS * unit;
    return true;
}

char *sl_format_bytes(int64_t bytes, char text[SL_BYTES_TEXT])
{
    size_t unit = 0;
    for (; bytes != 0 && bytes % SL_KIB == 0 && unit + 1 < SL_COUNT_OF(UNITS); unit++)
        bytes /= SL_KIB;
    snprintf(text, SL_BYTES_TEXT, "%" PRId64 "%s", bytes, UNITS[unit]);
    return text;
}

int sl_find_word(const char *text, const char *const *words)
{
    text = skip_blanks(text);
    for (int i = 0; words[i]; i++) {
        size_t length = strlen(words[i]);
        if (strncasecmp(text, words[i], length) == 0 && !*skip_blanks(text + length))
            return i;
    }
    return -1;
}

bool sl_names_no_file(const char *text)
{
    static const char *const WORDS[] = {"none", "off", "no", "false", "0", NULL};
    return !*text || sl_find_word(text, WORDS) >= 0;
}

int sl_edit_distance(const char *a, const char *b)
{
    int row[SL_DISTANCE_LIMIT + 1];
    int length = (int)strnlen(b, SL_DISTANCE_LIMIT);
    for (int j = 0; j <= length; j++)
        row[j] = j;
    for (; *a; a++) {
        int diagonal = row[0]++;
        for (int j = 1; j <= length; j++) {
            int replace =
                diagonal + (toupper((unsigned char)*a) != toupper((unsigned char)b[j - 1]));
            int insert_or_delete = SL_MIN(row[j], row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = SL_MIN(replace, insert_or_delete);
        }
    }
    return row[length];
}
