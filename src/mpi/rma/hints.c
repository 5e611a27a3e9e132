/* The hints that a window keeps. Sluice always orders and serialises all accumulates, so most of
 * them are only kept, to be shown again. */
#include "mpi/construct/hints.h"
#include "mpi/info/memory_kinds.h"
#include "mpi/rma/window.h"

#include <string.h>

static const char *const fixed_flags[] = {"same_size", "same_disp_unit", "alloc_shared_noncontig"};

static const struct {
    const char *key, *usual;
    const char *words[6]; /* What a value is made of, with commas between. */
} lists[] = {
    {"accumulate_ordering", "rar,raw,war,waw", {"none", "rar", "raw", "war", "waw"}},
    {"accumulate_ops", "same_op_no_op", {"same_op", "same_op_no_op"}},
};

static bool is_among(const char *word, size_t length, const char *const *words)
{
    while (*words && (strlen(*words) != length || strncasecmp(*words, word, length) != 0))
        words++;
    return *words;
}

static bool is_made_of(const char *value, const char *const *words)
{
    static const char separators[] = ", \t";
    bool has_words = false;
    while (*(value += strspn(value, separators))) {
        size_t length = strcspn(value, separators);
        if (!is_among(value, length, words))
            return false;
        has_words = true;
        value += length;
    }
    return has_words;
}

sl_status sl_win_set_info(struct sl_win *win, const struct sl_info *info)
{
    static const char granularity[] = "mpi_accumulate_granularity";
    struct sl_info *hints = win->hints;
    sl_info_take_flag(hints, info, "no_locks");
    int64_t before = sl_info_number(hints, granularity, 0, INT64_MAX, 0);
    sl_info_put_number(hints, granularity, sl_info_number(info, granularity, 0, INT64_MAX, before));
    for (size_t i = 0; i < SL_COUNT_OF(lists); i++) {
        const char *value = sl_info_find(info, lists[i].key);
        if (value && is_made_of(value, lists[i].words))
            sl_info_put(hints, lists[i].key, value);
    }
    return SL_OK;
}

void sl_win_open_hints(struct sl_win *win, const struct sl_info *info)
{
    win->hints = sl_info_new();
    for (size_t i = 0; i < SL_COUNT_OF(fixed_flags); i++)
        sl_info_take_flag(win->hints, info, fixed_flags[i]);
    for (size_t i = 0; i < SL_COUNT_OF(lists); i++)
        sl_info_put(win->hints, lists[i].key, lists[i].usual);
    const char *kinds = sl_memory_kinds_asserted(info);
    if (kinds)
        sl_info_put(win->hints, SL_ASSERTED_KINDS_KEY, kinds);
    sl_win_set_info(win, info);
}

sl_status sl_win_get_info(const struct sl_win *win, struct sl_info **info)
{
    *info = sl_info_copy(win->hints);
    sl_info_put(*info, SL_MEMORY_KINDS_KEY, sl_memory_kinds(win->comm));
    return SL_OK;
}
