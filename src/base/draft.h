/* Writing a file whole or not at all: a draft beside it takes its place once it is complete.
 * A symbolic link and the file's permissions stay, and a device or a pipe is just written to. */
#ifndef SL_BASE_DRAFT_H
#define SL_BASE_DRAFT_H
#include "base/status.h"

#include <stdio.h>

/* `print` need not look for errors. After a failure, the file is as it was. */
sl_status sl_draft_write(const char *path, void (*print)(FILE *file, const void *data),
                         const void *data);

/* Fails if that could not write one byte now. Changes no file. */
sl_status sl_draft_try(const char *path);

#endif
