/* What the readers and writers of files share. base/draft.h writes one whole. */
#ifndef SL_BASE_FILES_H
#define SL_BASE_FILES_H
#include "base/status.h"

#include <stdbool.h>
#include <sys/types.h>

/* Some editors put this before a text. */
#define SL_BYTE_ORDER_MARK "\xef\xbb\xbf"

/* As mkdir -p. */
sl_status sl_make_folders(const char *path, mode_t mode);

/* False past ulimit -f, where growing a file is a signal and not an error. */
bool sl_file_may_grow_to(size_t bytes);

#endif
