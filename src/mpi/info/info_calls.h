/* MPI's calls on info objects. All work before MPI_Init and after MPI_Finalize. */
#ifndef SL_MPI_INFO_CALLS_H
#define SL_MPI_INFO_CALLS_H
#include "mpi/info/info.h"

/* In characters, without the terminator. */
enum { SL_INFO_KEY_LIMIT = 255, SL_INFO_VALUE_LIMIT = 1024 };

/* Writes as much of `text` as fits in *bytes, with a terminator, and sets *bytes to what all of it
 * needs. With no room, `buffer` is left alone. */
void sl_give_text(const char *text, char *buffer, int *bytes);

sl_status sl_info_create(struct sl_info **info);
sl_status sl_info_dup(const struct sl_info *info, struct sl_info **copy);

/* Stores NULL. Refuses MPI_INFO_ENV. */
sl_status sl_info_free(struct sl_info **info);

/* Each refuses a key that is empty or too long. */
sl_status sl_info_set(struct sl_info *info, const char *key, const char *value);
sl_status sl_info_delete(struct sl_info *info, const char *key);
sl_status sl_info_get(const struct sl_info *info, const char *key, int length, char *value,
                      int *found);
sl_status sl_info_get_string(const struct sl_info *info, const char *key, int *bytes, char *value,
                             int *found);
sl_status sl_info_get_valuelen(const struct sl_info *info, const char *key, int *length,
                               int *found);

sl_status sl_info_get_nkeys(const struct sl_info *info, int *count);
sl_status sl_info_get_nthkey(const struct sl_info *info, int n, char *key);

#endif
