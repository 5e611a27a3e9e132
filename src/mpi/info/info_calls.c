#include "mpi/info/info_calls.h"

#include <stdio.h>
#include <string.h>

void sl_give_text(const char *text, char *buffer, int *bytes)
{
    *bytes = snprintf(buffer, (size_t)*bytes, "%s", text) + 1;
}

sl_status sl_info_create(struct sl_info **info)
{
    *info = sl_info_new();
    return SL_OK;
}

sl_status sl_info_dup(const struct sl_info *info, struct sl_info **copy)
{
    *copy = sl_info_copy(info);
    return SL_OK;
}

sl_status sl_info_free(struct sl_info **info)
{
    if (*info == SL_INFO_ENV)
        return sl_fail(SL_ERR_INFO, "MPI_INFO_ENV is predefined, and cannot be freed");
    sl_info_release(*info);
    *info = NULL;
    return SL_OK;
}

static sl_status check_key(const char *key)
{
    if (!*key)
        return sl_fail(SL_ERR_INFO_KEY, "key is empty");
    if (strnlen(key, SL_INFO_KEY_LIMIT + 1) > SL_INFO_KEY_LIMIT)
        return sl_fail(SL_ERR_INFO_KEY, "the key '%.32s...' is longer than %d characters", key,
                       SL_INFO_KEY_LIMIT);
    return SL_OK;
}

sl_status sl_info_set(struct sl_info *info, const char *key, const char *value)
{
    sl_status status = check_key(key);
    if (status != SL_OK)
        return status;
    if (strnlen(value, SL_INFO_VALUE_LIMIT + 1) > SL_INFO_VALUE_LIMIT)
        return sl_fail(SL_ERR_INFO_VALUE, "the value for '%.64s' is longer than %d characters", key,
                       SL_INFO_VALUE_LIMIT);
    sl_info_put(info, key, value);
    return SL_OK;
}

sl_status sl_info_delete(struct sl_info *info, const char *key)
{
    sl_status status = check_key(key);
    if (status == SL_OK && !sl_info_remove(info, key))
        return sl_fail(SL_ERR_INFO_NOKEY, "the info has no key '%.64s'", key);
    return status;
}

sl_status sl_info_get_string(const struct sl_info *info, const char *key, int *bytes, char *value,
                             int *found)
{
    sl_status status = check_key(key);
    if (status != SL_OK)
        return status;
    const char *text = sl_info_find(info, key);
    *found = text != NULL;
    if (text)
        sl_give_text(text, value, bytes);
    return SL_OK;
}

sl_status sl_info_get(const struct sl_info *info, const char *key, int length, char *value,
                      int *found)
{
    int bytes = SL_MIN(length, SL_INFO_VALUE_LIMIT) + 1;
    return sl_info_get_string(info, key, &bytes, value, found);
}

sl_status sl_info_get_valuelen(const struct sl_info *info, const char *key, int *length, int *found)
{
    int bytes = 0;
    sl_status status = sl_info_get_string(info, key, &bytes, NULL, found);
    if (bytes > 0)
        *length = bytes - 1;
    return status;
}

sl_status sl_info_get_nkeys(const struct sl_info *info, int *count)
{
    *count = info->count;
    return SL_OK;
}

sl_status sl_info_get_nthkey(const struct sl_info *info, int n, char *key)
{
    if (n >= info->count)
        return sl_fail(SL_ERR_ARG, "n is %d, but the info has %d keys", n, info->count);
    snprintf(key, SL_INFO_KEY_LIMIT + 1, "%s", info->entries[n].key);
    return SL_OK;
}
