/* Control variables: the rows of the table of settings, in its order.
 *
 * A size or a number is an MPI_COUNT, a choice or a switch an MPI_INT with an enumeration, and a
 * text an array of MPI_CHAR. */
#ifndef SL_MPI_TOOLS_CONTROL_H
#define SL_MPI_TOOLS_CONTROL_H
#include "mpi/tools/enumeration.h"

enum sl_scope { SL_SCOPE_READONLY, SL_SCOPE_LOCAL, SL_SCOPE_ALL_EQUAL };

struct sl_cvar_handle {
    struct sl_object object;
    const struct sl_setting *setting;
    int count; /* The elements that the program has been told to make room for. */
};

extern struct sl_table sl_cvar_handles;

int sl_cvar_count(void);
void sl_cvars_end(void);

sl_status sl_t_cvar_get_num(int *count);
sl_status sl_t_cvar_get_index(const char *name, int *index);
sl_status sl_t_cvar_get_info(int index, const char **name, enum sl_verbosity *verbosity,
                             struct sl_datatype **type, struct sl_enumeration **enumeration,
                             const char **description, enum sl_scope *scope);
sl_status sl_t_cvar_handle_alloc(int index, struct sl_cvar_handle **handle, int *count);
sl_status sl_t_cvar_handle_free(struct sl_cvar_handle **handle);
sl_status sl_t_cvar_read(const struct sl_cvar_handle *handle, void *buffer);

/* Refuses a value that the setting may not have, and any value once it would have no effect. */
sl_status sl_t_cvar_write(const struct sl_cvar_handle *handle, const void *buffer);

#endif
