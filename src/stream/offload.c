#include "stream/offload.h"

#include "base/memory.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

struct sl_offload sl_offload;

static const char *const PIECES[] = {"none", "data", "matching", "collectives", NULL};
static const char *const PLACES[] = {"auto", "own", "cache", "any", NULL};

/* As in 0,4-7. */
static bool parse_cpus(char *list, cpu_set_t *cpus)
{
    CPU_ZERO(cpus);
    for (char *range; (range = strsep(&list, ","));) {
        char *first_text = strsep(&range, "-");
        int64_t first, last;
        if (!sl_parse_integer(first_text, 0, CPU_SETSIZE - 1, &first) ||
            !sl_parse_integer(range ? range : first_text, first, CPU_SETSIZE - 1, &last))
            return false;
        for (int64_t cpu = first; cpu <= last; cpu++)
            CPU_SET((size_t)cpu, cpus);
    }
    return true;
}

/* Returns what is wrong, or NULL. */
static const char *parse(char *text, struct sl_offload *layout)
{
    int pieces = sl_find_word(strsep(&text, "@"), PIECES);
    if (pieces < 0)
        return "must begin with none, data, matching or collectives";
    int place = text ? sl_find_word(text, PLACES) : SL_PLACE_AUTO;
    layout->pieces = (enum sl_offload_pieces)pieces;
    layout->place = place < 0 ? SL_PLACE_LISTED : (enum sl_offload_place)place;
    if (place < 0 && !parse_cpus(text, &layout->listed))
        return "after the @ must come auto, own, cache, any, or CPUs such as 0,4-7";
    if (pieces == SL_OFFLOAD_NONE && place != SL_PLACE_AUTO)
        return "with none there is no agent to place";
    return NULL;
}

sl_status sl_offload_parse(const char *text, struct sl_offload *layout)
{
    struct sl_offload parsed = {0};
    char *copy = sl_copy_text(text);
    const char *fault = parse(copy, &parsed);
    free(copy);
    if (fault)
        return sl_fail(SL_ERR_ARG, "SLUICE_OFFLOAD is '%.64s', but %s", text, fault);
    *layout = parsed;
    return SL_OK;
}
