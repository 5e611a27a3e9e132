#include "inspect/fields.h"

#include "launch/buffer.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

json_t *sl_json_text(const char *text, size_t room)
{
    json_t *string = json_stringn(text, strnlen(text, room));
    if (string)
        return string;
    /* JSON holds only UTF-8, and a text may have been cut within a letter. */
    char *plain = sl_format("%.*s", (int)room, text);
    for (char *next = plain; *next; next++)
        *next = isascii(*next) ? *next : '?';
    string = json_string(plain);
    free(plain);
    return string;
}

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
