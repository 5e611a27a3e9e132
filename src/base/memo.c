#include "base/memo.h"

#include "base/memory.h"

#include <search.h>
#include <stdint.h>
#include <stdlib.h>

struct sl_memo_entry {
    uintptr_t address;
    struct sl_memo_entry *older;
    max_align_t value[];
};

static int by_address(const void *left, const void *right)
{
    const struct sl_memo_entry *one = left, *other = right;
    return (one->address > other->address) - (one->address < other->address);
}

void *sl_memo_value(struct sl_memo *memo, const void *address, size_t bytes)
{
    struct sl_memo_entry key = {.address = (uintptr_t)address, .older = memo->newest};
    struct sl_memo_entry **known = tfind(&key, &memo->tree, by_address);
    if (known)
        return (*known)->value;
    memo->newest = sl_alloc_zeroed(1, sizeof key + bytes);
    *memo->newest = key;
    if (!tsearch(memo->newest, &memo->tree, by_address))
        sl_die_for_memory(sizeof key);
    return memo->newest->value;
}

void sl_memo_clear(struct sl_memo *memo, void (*release)(void *value))
{
    for (struct sl_memo_entry *entry = memo->newest; entry && release; entry = entry->older)
        release(entry->value);
    tdestroy(memo->tree, free);
    *memo = (struct sl_memo){0};
}
