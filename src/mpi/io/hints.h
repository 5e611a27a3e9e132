/* The hints that a file follows. docs/files.md describes them. */
#ifndef SL_MPI_IO_HINTS_H
#define SL_MPI_IO_HINTS_H
#include "mpi/io/roster.h"

enum sl_choice { SL_AUTOMATIC, SL_ENABLED, SL_DISABLED };

/* The arrays go by enum sl_way. */
struct sl_file_hints {
    sl_count window_bytes, sieve_bytes[2];
    int aggregator_count;
    enum sl_choice aggregates[2], sieves[2];
};

struct sl_file_hints sl_default_hints(const struct sl_roster *roster, int size);

/* Changes those that `info` names with a value that can be read. */
void sl_hints_read(const struct sl_info *info, int size, struct sl_file_hints *hints);

struct sl_info *sl_hints_describe(const struct sl_file_hints *hints);

/* For a file that is to be created, before the umask. */
int sl_hinted_permissions(const struct sl_info *info);

#endif
