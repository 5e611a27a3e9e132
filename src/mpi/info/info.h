/* Info objects: keys and values, in the order in which the keys were first set.
 *
 * NULL stands for MPI_INFO_NULL, which reads as an info with no keys. The caller owns the engine.
 * info_calls.h has the MPI calls. */
#ifndef SL_MPI_INFO_H
#define SL_MPI_INFO_H
#include "base/table.h"
#include "mpi/types.h"

struct sl_info_entry {
    char *key, *value;
};

struct sl_info {
    struct sl_object object;
    int count;
    struct sl_info_entry *entries;
};

enum { SL_INFO_ENV_INDEX, SL_PREDEFINED_INFOS };
extern struct sl_info sl_predefined_infos[SL_PREDEFINED_INFOS];
#define SL_INFO_ENV (&sl_predefined_infos[SL_INFO_ENV_INDEX])

extern struct sl_table sl_infos;

struct sl_info *sl_info_new(void);

/* A new info with the same entries. Never NULL. */
struct sl_info *sl_info_copy(const struct sl_info *info);

/* Takes NULL too. */
void sl_info_release(struct sl_info *info);

/* Each stores copies, and replaces any value that the key had. */
void sl_info_put(struct sl_info *info, const char *key, const char *value);
void sl_info_put_bool(struct sl_info *info, const char *key, bool value);
void sl_info_put_number(struct sl_info *info, const char *key, int64_t value);

/* Sets a flag in `hints`: as `given` has it, or else as it was, or else to false. */
void sl_info_take_flag(struct sl_info *hints, const struct sl_info *given, const char *key);

/* Returns false if there was no such key. */
bool sl_info_remove(struct sl_info *info, const char *key);

/* The key's value, which lasts until the key is changed, or NULL. */
const char *sl_info_find(const struct sl_info *info, const char *key);

/* A hint that is absent, or cannot be read, gives `otherwise`. Blanks and case do not count, and a
 * size may have a unit, as in "4 MiB". */
bool sl_info_bool(const struct sl_info *info, const char *key, bool otherwise);
int64_t sl_info_number(const struct sl_info *info, const char *key, int64_t least, int64_t most,
                       int64_t otherwise);
int64_t sl_info_bytes(const struct sl_info *info, const char *key, int64_t otherwise);

#endif
