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

json_t *sl_record_rank(const json_t *record, json_int_t rank)
{
    const json_t *ranks = sl_array_field(record, "ranks");
    size_t low = 0, high = json_array_size(ranks);
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (sl_number_field(json_array_get(ranks, middle), "rank") < rank)
            low = middle + 1;
        else
            high = middle;
    }
    json_t *found = json_array_get(ranks, low);
    return sl_number_field(found, "rank") == rank ? found : NULL;
}
