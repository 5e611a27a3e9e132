/* Finding the rest of an installation, wherever it has been moved to. */
#ifndef SL_BASE_PREFIX_H
#define SL_BASE_PREFIX_H
#include "base/status.h"

#include <limits.h>

/* For a program in PREFIX/bin: writes PREFIX/relative, and fails unless that can be read. */
sl_status sl_installed_path(const char *relative, char path[PATH_MAX]);

#endif
