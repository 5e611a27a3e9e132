#include "sim/topology/site/hostlist.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_" DIGITS

enum { MOST_DIGITS = 15 };

struct range {
    long long first, last;
    int width; /* To which its numbers are padded with zeros. */
};

static bool take_number(const char **text, long long *out, int *width)
{
    *text += strspn(*text, " ");
    size_t length = strspn(*text, DIGITS);
    *out = strtoll(*text, NULL, 10);
    *width = (int)SL_MIN(length, MOST_DIGITS);
    *text += length + strspn(*text + length, " ");
    return length > 0 && length <= MOST_DIGITS;
}

/* From the bracket or comma before a range to the one after it. */
static bool take_range(const char **text, struct range *range)
{
    ++*text;
    bool is_sound = take_number(text, &range->first, &range->width);
    range->last = range->first;
    if (is_sound && **text == '-') {
        ++*text;
        is_sound = take_number(text, &range->last, &(int){0});
    }
    return is_sound && range->first <= range->last && (**text == ',' || **text == ']');
}

static bool ends_item(char letter)
{
    return letter == '\0' || letter == ',' || letter == ' ';
}

/* Checks one item of the list, moves past it, and adds its names to the count. */
static sl_status measure_item(const char **text, double *count)
{
    const char *item = *text;
    double names = 1;
    size_t length = 0;
    for (; !ends_item(**text) && length < SIM_HOST_BYTES; ++*text) {
        double numbers = 0;
        int longest = 1;
        if (**text == ']')
            return sl_fail(SL_ERR_ARG, "'%.60s' closes a bracket that is not open", item);
        for (bool is_open = **text == '['; is_open; is_open = **text == ',') {
            struct range range;
            if (!take_range(text, &range))
                return sl_fail(SL_ERR_ARG, "'%.60s' has a damaged range; write it as n[01-16,20]",
                               item);
            int digits = snprintf(NULL, 0, "%0*lld", range.width, range.last);
            longest = SL_MAX(longest, digits);
            numbers += (double)(range.last - range.first + 1);
        }
        names *= SL_MAX(numbers, 1);
        length += (size_t)longest;
    }
    *count += names;
    return length < SIM_HOST_BYTES ? SL_OK
                                   : sl_fail(SL_ERR_ARG, "'%.40s...' is too long for a name", item);
}

struct expansion {
    char name[SIM_HOST_BYTES];
    sim_name_visitor *visit;
    void *context;
};

/* Of an item that has been measured, whose name so far has `length` letters. */
static sl_status expand(struct expansion *expansion, const char *text, size_t length)
{
    for (; *text != '[' && !ends_item(*text); text++)
        expansion->name[length++] = *text;
    expansion->name[length] = '\0';
    if (*text != '[')
        return expansion->visit(expansion->name, expansion->context);
    const char *rest = text + strcspn(text, "]") + 1;
    sl_status status = SL_OK;
    for (struct range range; status == SL_OK && *text != ']' && take_range(&text, &range);) {
        for (long long number = range.first; number <= range.last && status == SL_OK; number++) {
            int digits = snprintf(expansion->name + length, SIM_HOST_BYTES - length, "%0*lld",
                                  range.width, number);
            status = expand(expansion, rest, length + (size_t)digits);
        }
    }
    return status;
}

sl_status sim_hostlist_visit(const char *list, int most, sim_name_visitor *visit, void *context)
{
    sl_status status = SL_OK;
    double count = 0;
    for (const char *text = list; status == SL_OK && *(text += strspn(text, ", "));)
        status = measure_item(&text, &count);
    if (status == SL_OK && count > most)
        return sl_fail(SL_ERR_ARG, "'%.60s' has %.10g names, and there is room for %d", list, count,
                       most);
    struct expansion expansion = {.visit = visit, .context = context};
    while (status == SL_OK && *(list += strspn(list, ", "))) {
        status = expand(&expansion, list, 0);
        measure_item(&list, &count);
    }
    return status;
}

bool sim_is_host_name(const char *name)
{
    return strspn(name, LETTERS) > 0 && !name[strspn(name, LETTERS ".-")];
}
