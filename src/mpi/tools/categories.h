/* Categories: one for each topic of counters and events, one of the settings, and one of those. */
#ifndef SL_MPI_TOOLS_CATEGORIES_H
#define SL_MPI_TOOLS_CATEGORIES_H
#include "mpi/tools/tools.h"

sl_status sl_t_category_changed(int *stamp);
sl_status sl_t_category_get_num(int *count);
sl_status sl_t_category_get_index(const char *name, int *index);
sl_status sl_t_category_get_info(int index, const char **name, const char **description,
                                 int *cvar_count, int *pvar_count, int *category_count);
sl_status sl_t_category_get_num_events(int index, int *count);

/* Each writes as many of the members as there is room for. */
sl_status sl_t_category_get_cvars(int index, int room, int *members);
sl_status sl_t_category_get_pvars(int index, int room, int *members);
sl_status sl_t_category_get_events(int index, int room, int *members);
sl_status sl_t_category_get_categories(int index, int room, int *members);

#endif
