/* Finding the rest of an installation, wherever it has been moved to. */
#ifndef SL_BASE_PREFIX_H
#define SL_BASE_PREFIX_H
#include "base/status.h"

#include <limits.h>

/* For a program in PREFIX/bin or a library in PREFIX/lib: writes PREFIX/relative, and fails unless
 * that can be read. */
sl_status sl_installed_path(const char *relative, char path[PATH_MAX]);

#endif
