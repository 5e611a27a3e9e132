/* MPI_T, the interface for tools: its life, and what its parts share.
 *
 * It is independent of MPI_Init and MPI_Finalize. Its calls take the engine as all others do, which
 * makes them safe in any thread. A name or description is given as text that lasts for good. No
 * variable or event is bound to an object, and none comes or goes. */
#ifndef SL_MPI_TOOLS_H
#define SL_MPI_TOOLS_H
#include "base/table.h"
#include "mpi/types.h"

enum sl_verbosity { SL_FOR_USERS, SL_FOR_TUNERS };

/* These nest. The last finalization ends every handle and session. */
sl_status sl_t_init_thread(enum sl_thread_level required, enum sl_thread_level *provided);
sl_status sl_t_finalize(void);

sl_status sl_tools_require_initialized(void);

static inline sl_status sl_tools_require_index(int index, int count)
{
    return index >= 0 && index < count ? SL_OK : SL_TOOL_INVALID_INDEX;
}

/* Finds a name among `count` rows of a table, each of which begins with its name. */
sl_status sl_tools_find_name(const char *name, const void *rows, size_t row_bytes, int count,
                             int *index);

#endif
