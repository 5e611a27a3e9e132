#include "report/wording.h"

#include "base/clock.h"
#include "base/compiler.h"

#include <stdio.h>

enum { MOST_RUNS = 4 };

/* With one decimal while that says something. */
static struct sl_words figure(double value, const char *unit)
{
    struct sl_words words;
    unsigned long long tenths = (unsigned long long)(value * 10 + 0.5);
    if (tenths < 1000 && tenths % 10 != 0)
        snprintf(words.text, sizeof words.text, "%llu.%llu %s", tenths / 10, tenths % 10, unit);
    else
        snprintf(words.text, sizeof words.text, "%.0f %s", value, unit);
    return words;
}

struct sl_words sl_size_words(double bytes)
{
    static const char *const UNITS[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    size_t unit = 0;
    for (; bytes >= SL_KIB && unit + 1 < SL_COUNT_OF(UNITS); unit++)
        bytes /= SL_KIB;
    return figure(unit ? bytes : (int)(bytes + 0.5), UNITS[unit]);
}

struct sl_words sl_time_words(int64_t ns)
{
    double seconds = (double)ns / SL_NS_PER_S;
    if (seconds < 1 && ns > 0)
        return figure(seconds * 1000, "ms");
    if (seconds < 120)
        return figure(seconds, "s");
    return seconds < 7200 ? figure(seconds / 60, "min") : figure(seconds / 3600, "h");
}

struct sl_words sl_share_words(double share)
{
    struct sl_words words;
    snprintf(words.text, sizeof words.text, "%.0f%%", 100 * SL_MIN(share, 1));
    return words;
}

struct sl_words sl_rank_words(const int *ranks, int count)
{
    struct sl_words words;
    char *end = words.text, *limit = words.text + sizeof words.text;
    end += snprintf(end, (size_t)(limit - end), count == 1 ? "rank" : "ranks");
    int first = 0;
    for (int run = 0, last; run < MOST_RUNS && first < count; run++, first = last + 1) {
        for (last = first; last + 1 < count && ranks[last + 1] == ranks[last] + 1;)
            last++;
        const char *separator = run == 0 ? " " : last + 1 == count ? " and " : ", ";
        end += snprintf(end, (size_t)(limit - end), "%s%d", separator, ranks[first]);
        if (last > first)
            end += snprintf(end, (size_t)(limit - end), "-%d", ranks[last]);
    }
    if (first < count)
        snprintf(end, (size_t)(limit - end), " and %d more", count - first);
    return words;
}
