/* The job of one rank that no launcher started. Its store is a list in memory. */
#include "base/memory.h"
#include "boot/launcher.h"
#include "boot/pmi.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Newest first. */
static struct entry {
    struct entry *next;
    char key[SL_PMI_KEY_BYTES], value[SL_BOOT_VALUE_BYTES];
} * entries;

static sl_status barrier(void)
{
    return SL_OK;
}

static sl_status put(const char *key, const char *value)
{
    struct entry *entry = sl_alloc(sizeof *entry);
    snprintf(entry->key, sizeof entry->key, "%s", key);
    snprintf(entry->value, sizeof entry->value, "%s", value);
    entry->next = entries;
    entries = entry;
    return SL_OK;
}

static sl_status get(int owner SL_UNUSED, const char *key, char value[SL_BOOT_VALUE_BYTES])
{
    for (const struct entry *entry = entries; entry; entry = entry->next)
        if (strcmp(entry->key, key) == 0) {
            snprintf(value, SL_BOOT_VALUE_BYTES, "%s", entry->value);
            return SL_OK;
        }
    return sl_boot_unpublished(key);
}

static sl_status finish(void)
{
    while (entries) {
        struct entry *entry = entries;
        entries = entry->next;
        free(entry);
    }
    return SL_OK;
}

const struct sl_launcher sl_no_launcher = {
    .put = put, .barrier = barrier, .get = get, .finish = finish};
