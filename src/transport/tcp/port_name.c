#include "transport/tcp/port_name.h"

#include <sodium.h>
#include <stdio.h>
#include <string.h>

#define PREFIX "sluice:"
#define BLANKS " \t\r\n"

enum { SECRET_DIGITS = 2 * SL_SECRET_BYTES };

_Static_assert(sizeof PREFIX + SECRET_DIGITS + SL_CONTACT_BYTES <= SL_PORT_NAME_BYTES, "all fits");

void sl_port_name_format(const struct sl_port_name *name, char text[SL_PORT_NAME_BYTES])
{
    char digits[SECRET_DIGITS + 1];
    sodium_bin2hex(digits, sizeof digits, name->secret, sizeof name->secret);
    snprintf(text, SL_PORT_NAME_BYTES, PREFIX "%s:%s", digits, name->contact);
}

bool sl_port_name_parse(const char *text, struct sl_port_name *name)
{
    text += strspn(text, BLANKS);
    if (strncmp(text, PREFIX, strlen(PREFIX)) != 0)
        return false;
    const char *digits = text + strlen(PREFIX), *colon = strchrnul(digits, ':');
    if (!*colon || colon - digits != SECRET_DIGITS ||
        sodium_hex2bin(name->secret, sizeof name->secret, digits, SECRET_DIGITS, NULL, NULL, NULL))
        return false;
    const char *contact = colon + 1;
    size_t length = strcspn(contact, BLANKS);
    if (length >= SL_CONTACT_BYTES || contact[length + strspn(contact + length, BLANKS)])
        return false;
    *(char *)mempcpy(name->contact, contact, length) = '\0';
    return true;
}
