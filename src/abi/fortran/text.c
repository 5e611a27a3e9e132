#include "abi/fortran/text.h"

#include "abi/mpich/bridge.h"

#include <string.h>

char *fortran_name(const char *text, size_t length)
{
    while (length > 0 && text[length - 1] == ' ')
        length--;
    char *copy = sluice_fortran_bridge.allocate(length + 1);
    memcpy(copy, text, length);
    copy[length] = '\0';
    return copy;
}

char *fortran_text(const char *text, size_t length)
{
    size_t blanks = 0;
    while (blanks < length && text[blanks] == ' ')
        blanks++;
    return fortran_name(text + blanks, length - blanks);
}

void fortran_text_out(const char *from, char *to, size_t length)
{
    size_t used = strnlen(from, length);
    memcpy(to, from, used);
    memset(to + used, ' ', length - used);
}
