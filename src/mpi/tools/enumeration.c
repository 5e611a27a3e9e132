#include "mpi/tools/enumeration.h"

#include <string.h>

struct sl_table sl_enumerations = SL_TABLE("enumerations", struct sl_enumeration, NULL, 0);

struct sl_enumeration *sl_enumeration_named(const char *name, const char *const *items)
{
    struct sl_enumeration *found = NULL;
    while ((found = sl_table_next(&sl_enumerations, found)))
        if (strcmp(found->name, name) == 0)
            return found;
    struct sl_enumeration *made = sl_table_new(&sl_enumerations);
    *made = (struct sl_enumeration){.object = made->object, .name = name, .items = items};
    while (items[made->count])
        made->count++;
    return made;
}

sl_status sl_t_enum_get_info(const struct sl_enumeration *enumeration, int *count,
                             const char **name)
{
    *count = enumeration->count;
    *name = enumeration->name;
    return SL_OK;
}

sl_status sl_t_enum_get_item(const struct sl_enumeration *enumeration, int index, int *value,
                             const char **name)
{
    sl_status status = sl_tools_require_index(index, enumeration->count);
    if (status != SL_OK)
        return status;
    *value = index;
    *name = enumeration->items[index];
    return SL_OK;
}
