#include "mpi/info/info.h"

#include "base/memory.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct sl_info sl_predefined_infos[SL_PREDEFINED_INFOS] = {
    {.object = SL_PREDEFINED_OBJECT(SL_INFO_ENV_INDEX)}};

struct sl_table sl_infos =
    SL_TABLE("info objects", struct sl_info, sl_predefined_infos, SL_PREDEFINED_INFOS);

struct sl_info *sl_info_new(void)
{
    struct sl_info *info = sl_table_new(&sl_infos);
    *info = (struct sl_info){.object = info->object};
    return info;
}

static void append(struct sl_info *info, const char *key, const char *value)
{
    if ((info->count & (info->count - 1)) == 0)
        info->entries =
            sl_resize(info->entries, 2 * (size_t)SL_MAX(info->count, 1), sizeof *info->entries);
    info->entries[info->count++] = (struct sl_info_entry){sl_copy_text(key), sl_copy_text(value)};
}

struct sl_info *sl_info_copy(const struct sl_info *info)
{
    struct sl_info *copy = sl_info_new();
    for (int i = 0; info && i < info->count; i++)
        append(copy, info->entries[i].key, info->entries[i].value);
    return copy;
}

static void free_entry(const struct sl_info_entry *entry)
{
    free(entry->key);
    free(entry->value);
}

void sl_info_release(struct sl_info *info)
{
    if (!info || !sl_object_release(&info->object))
        return;
    for (int i = 0; i < info->count; i++)
        free_entry(&info->entries[i]);
    free(info->entries);
    sl_table_delete(&sl_infos, info);
}

static struct sl_info_entry *entry_of(const struct sl_info *info, const char *key)
{
    for (int i = 0; info && i < info->count; i++)
        if (strcmp(info->entries[i].key, key) == 0)
            return &info->entries[i];
    return NULL;
}

void sl_info_put(struct sl_info *info, const char *key, const char *value)
{
    struct sl_info_entry *entry = entry_of(info, key);
    if (!entry) {
        append(info, key, value);
        return;
    }
    char *old = entry->value;
    entry->value = sl_copy_text(value);
    free(old);
}

void sl_info_put_bool(struct sl_info *info, const char *key, bool value)
{
    sl_info_put(info, key, value ? "true" : "false");
}

void sl_info_put_number(struct sl_info *info, const char *key, int64_t value)
{
    char text[sizeof "-9223372036854775808"];
    snprintf(text, sizeof text, "%" PRId64, value);
    sl_info_put(info, key, text);
}

void sl_info_take_flag(struct sl_info *hints, const struct sl_info *given, const char *key)
{
    sl_info_put_bool(hints, key, sl_info_bool(given, key, sl_info_bool(hints, key, false)));
}

bool sl_info_remove(struct sl_info *info, const char *key)
{
    struct sl_info_entry *entry = entry_of(info, key);
    if (!entry)
        return false;
    free_entry(entry);
    info->count--;
    memmove(entry, entry + 1, (size_t)(info->entries + info->count - entry) * sizeof *entry);
    return true;
}

const char *sl_info_find(const struct sl_info *info, const char *key)
{
    const struct sl_info_entry *entry = entry_of(info, key);
    return entry ? entry->value : NULL;
}

bool sl_info_bool(const struct sl_info *info, const char *key, bool otherwise)
{
    static const char *const words[] = {"false", "true", NULL};
    const char *text = sl_info_find(info, key);
    int position = text ? sl_find_word(text, words) : -1;
    return position < 0 ? otherwise : position == 1;
}

int64_t sl_info_number(const struct sl_info *info, const char *key, int64_t least, int64_t most,
                       int64_t otherwise)
{
    const char *text = sl_info_find(info, key);
    int64_t number;
    return text && sl_parse_integer(text, least, most, &number) ? number : otherwise;
}

int64_t sl_info_bytes(const struct sl_info *info, const char *key, int64_t otherwise)
{
    const char *text = sl_info_find(info, key);
    int64_t bytes;
    return text && sl_parse_bytes(text, &bytes) ? bytes : otherwise;
}
