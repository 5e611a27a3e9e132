#include "mpi/dynamic/soft.h"

#include "base/compiler.h"
#include "base/memory.h"
#include "base/text.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* A triplet is first, first:last or first:last:step. */
static bool choose_in_triplet(char *text, int64_t most, int64_t *best)
{
    int64_t numbers[] = {0, 0, 1};
    size_t count = 0;
    for (const char *number; (number = strsep(&text, ":")); count++)
        if (count == SL_COUNT_OF(numbers) ||
            !sl_parse_integer(number, INT_MIN, INT_MAX, &numbers[count]))
            return false;
    int64_t first = numbers[0], last = numbers[count > 1], step = numbers[2];
    if (step == 0 || (last != first && (last < first) != (step < 0)))
        return false;
    int64_t lowest = SL_MIN(first, first + (last - first) / step * step);
    int64_t limit = SL_MIN(SL_MAX(first, last), most);
    if (lowest <= limit)
        *best = SL_MAX(*best, limit - (limit - lowest) % step);
    return true;
}

bool sl_soft_choose(const char *list, int most, int *chosen)
{
    char *copy = sl_copy_text(list), *rest = copy;
    int64_t best = 0;
    bool is_sound = true;
    for (char *triplet; is_sound && (triplet = strsep(&rest, ","));)
        is_sound = choose_in_triplet(triplet, most, &best);
    free(copy);
    *chosen = (int)best;
    return is_sound;
}
