/* The name of a port, as programs pass it around: sluice:SECRET:CONTACT. No I/O. */
#ifndef SL_TRANSPORT_TCP_PORT_NAME_H
#define SL_TRANSPORT_TCP_PORT_NAME_H
#include "transport/address.h"
#include "transport/network.h"

enum { SL_PORT_NAME_BYTES = 256 }; /* The smaller of the two ABIs' MPI_MAX_PORT_NAME. */

struct sl_port_name {
    unsigned char secret[SL_SECRET_BYTES];
    char contact[SL_CONTACT_BYTES];
};

void sl_port_name_format(const struct sl_port_name *name, char text[SL_PORT_NAME_BYTES]);

/* Any text is safe. Blanks and line ends around it do not count. */
bool sl_port_name_parse(const char *text, struct sl_port_name *name);

#endif
