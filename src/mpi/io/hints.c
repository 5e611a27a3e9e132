#include "mpi/io/hints.h"

#include "base/text.h"
#include "mpi/info/info.h"
#include "mpi/io/disk.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    /* On one host a buffer should stay in the cache; a file server likes long requests. */
    CACHED_BYTES = SL_MIB,
    SERVED_BYTES = 4 * SL_MIB,
    LEAST_BUFFER_BYTES = 64,
    MOST_BUFFER_BYTES = 256 * SL_MIB,
    AGGREGATORS_PER_HOST = 4
};

static const char *const CHOICES[] = {
    [SL_AUTOMATIC] = "automatic", [SL_ENABLED] = "enable", [SL_DISABLED] = "disable", NULL};

static const struct {
    const char *aggregates, *sieves, *sieve_bytes;
} KEYS[] = {[SL_READING] = {"romio_cb_read", "romio_ds_read", "ind_rd_buffer_size"},
            [SL_WRITING] = {"romio_cb_write", "romio_ds_write", "ind_wr_buffer_size"}};

struct sl_file_hints sl_default_hints(const struct sl_roster *roster, int size)
{
    sl_count bytes = roster->host_count == 1 ? CACHED_BYTES : SERVED_BYTES;
    return (struct sl_file_hints){.window_bytes = bytes,
                                  .sieve_bytes = {bytes, bytes},
                                  .aggregator_count =
                                      SL_MIN(size, roster->host_count * AGGREGATORS_PER_HOST)};
}

static void read_size(const struct sl_info *info, const char *key, sl_count *bytes)
{
    sl_count given = sl_info_bytes(info, key, 0);
    if (given > 0)
        *bytes = SL_MIN(SL_MAX(given, LEAST_BUFFER_BYTES), MOST_BUFFER_BYTES);
}

static void read_choice(const struct sl_info *info, const char *key, enum sl_choice *choice)
{
    const char *value = sl_info_find(info, key);
    int given = value ? sl_find_word(value, CHOICES) : -1;
    if (given >= 0)
        *choice = (enum sl_choice)given;
}

void sl_hints_read(const struct sl_info *info, int size, struct sl_file_hints *hints)
{
    read_size(info, "cb_buffer_size", &hints->window_bytes);
    sl_count count = sl_info_number(info, "cb_nodes", 1, INT64_MAX, hints->aggregator_count);
    hints->aggregator_count = (int)SL_MIN(count, size);
    for (enum sl_way way = SL_READING; way <= SL_WRITING; way++) {
        bool was_allowed = hints->aggregates[way] != SL_DISABLED;
        if (sl_info_bool(info, "collective_buffering", was_allowed) != was_allowed)
            hints->aggregates[way] = was_allowed ? SL_DISABLED : SL_AUTOMATIC;
        read_choice(info, KEYS[way].aggregates, &hints->aggregates[way]);
        read_choice(info, KEYS[way].sieves, &hints->sieves[way]);
        read_size(info, KEYS[way].sieve_bytes, &hints->sieve_bytes[way]);
    }
}

struct sl_info *sl_hints_describe(const struct sl_file_hints *hints)
{
    struct sl_info *info = sl_info_new();
    sl_info_put_number(info, "cb_buffer_size", hints->window_bytes);
    sl_info_put_number(info, "cb_nodes", hints->aggregator_count);
    sl_info_put_bool(info, "collective_buffering",
                     hints->aggregates[SL_READING] != SL_DISABLED ||
                         hints->aggregates[SL_WRITING] != SL_DISABLED);
    for (enum sl_way way = SL_READING; way <= SL_WRITING; way++) {
        sl_info_put(info, KEYS[way].aggregates, CHOICES[hints->aggregates[way]]);
        sl_info_put(info, KEYS[way].sieves, CHOICES[hints->sieves[way]]);
        sl_info_put_number(info, KEYS[way].sieve_bytes, hints->sieve_bytes[way]);
    }
    return info;
}

int sl_hinted_permissions(const struct sl_info *info)
{
    const char *value = sl_info_find(info, "file_perm");
    char *end = NULL;
    long bits = value ? strtol(value, &end, 8) : 0;
    bool is_octal = end != value && end[strspn(end, " \t\r\n")] == '\0';
    return is_octal && bits > 0 && bits <= ACCESSPERMS ? (int)bits : DEFFILEMODE;
}
