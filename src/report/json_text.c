#include "report/json_text.h"

#include "base/memory.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

json_t *sl_json_text(const char *text, size_t room)
{
    size_t length = strnlen(text, room);
    json_t *string = json_stringn(text, length);
    if (string)
        return string;
    char *plain = sl_alloc(length + 1);
    for (size_t i = 0; i < length; i++)
        plain[i] = isascii(text[i]) ? text[i] : '?';
    string = json_stringn(plain, length);
    free(plain);
    return string;
}
