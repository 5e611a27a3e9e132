#include "report/json_text.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_LETTER_BYTES = 4 };

/* Zero if the text does not begin with a letter of UTF-8. */
static size_t letter_bytes(const char *text, size_t length)
{
    for (size_t bytes = 1; bytes <= SL_MIN(length, LONGEST_LETTER_BYTES); bytes++) {
        json_t *letter = json_stringn(text, bytes);
        if (letter) {
            json_decref(letter);
            return bytes;
        }
    }
    return 0;
}

json_t *sl_json_text(const char *text, size_t room)
{
    size_t length = strnlen(text, room);
    json_t *string = json_stringn(text, length);
    if (string)
        return string;
    char *mended = memcpy(sl_alloc(length), text, length);
    for (size_t at = 0, bytes; at < length; at += SL_MAX(bytes, 1)) {
        bytes = letter_bytes(text + at, length - at);
        if (bytes == 0)
            mended[at] = '?';
    }
    string = json_stringn(mended, length);
    free(mended);
    return string;
}
