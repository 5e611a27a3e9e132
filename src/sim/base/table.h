/* The library's tables last as long as the process, and the simulator's for one run. */
#ifndef SL_SIM_BASE_TABLE_H
#define SL_SIM_BASE_TABLE_H
#include "base/table.h"

#include <stdlib.h>

/* Frees a table with all that is in it. */
static inline void sim_table_clear(struct sl_table *table)
{
    for (uint32_t i = 0; i < table->made_count / SL_TABLE_CHUNK; i++)
        free(table->chunks[i]);
    free(table->chunks);
}

#endif
