#include "inspect/fields.h"

#include <string.h>

const char *sl_text_field(const json_t *object, const char *name)
{
    const char *text = json_string_value(json_object_get(object, name));
    return text ? text : "";
}

json_int_t sl_number_field(const json_t *object, const char *name)
{
    const json_t *number = json_object_get(object, name);
    return json_is_integer(number) ? json_integer_value(number) : -1;
}

json_t *sl_array_field(const json_t *object, const char *name)
{
    json_t *array = json_object_get(object, name);
    return json_is_array(array) ? array : NULL;
}

bool sl_field_is(const json_t *object, const char *name, const char *text)
{
    return strcmp(sl_text_field(object, name), text) == 0;
}
