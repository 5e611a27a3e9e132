/* Enumerations: the choices of a setting, or the elements of an event. Items count from zero. */
#ifndef SL_MPI_TOOLS_ENUMERATION_H
#define SL_MPI_TOOLS_ENUMERATION_H
#include "mpi/tools/tools.h"

struct sl_enumeration {
    struct sl_object object;
    const char *name;
    const char *const *items; /* Ends with NULL. */
    int count;
};

extern struct sl_table sl_enumerations;

/* The one enumeration with this name, made when it is first asked for. It lasts for good. */
struct sl_enumeration *sl_enumeration_named(const char *name, const char *const *items);

sl_status sl_t_enum_get_info(const struct sl_enumeration *enumeration, int *count,
                             const char **name);
sl_status sl_t_enum_get_item(const struct sl_enumeration *enumeration, int index, int *value,
                             const char **name);

#endif
