#include "mpi/attribute/name.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

sl_status sl_name_set(struct sl_name *name, const char *text)
{
    size_t length = strnlen(text, SL_OBJECT_NAME_BYTES - 1);
    while (length > 0 && text[length - 1] == ' ')
        length--;
    name->text = sl_resize(name->text, length + 1, 1);
    memcpy(name->text, text, length);
    name->text[length] = '\0';
    return SL_OK;
}

sl_status sl_name_get(const struct sl_name *name, const char *unset, char *text, int *length)
{
    *length = (int)(stpcpy(text, name && name->text ? name->text : unset) - text);
    return SL_OK;
}

void sl_name_free(struct sl_name *name)
{
    free(name->text);
    name->text = NULL;
}
