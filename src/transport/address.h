/* Which addresses a rank offers, and in which order another tries them. */
#ifndef SL_TRANSPORT_ADDRESS_H
#define SL_TRANSPORT_ADDRESS_H
#include "base/status.h"

#include <netinet/in.h>
#include <stdbool.h>

enum { SL_MOST_ADDRESSES = 12, SL_CONTACT_BYTES = 184, SL_ADDRESS_TEXT_BYTES = INET6_ADDRSTRLEN };

union sl_address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
};

struct sl_candidate {
    union sl_address address;
    unsigned interface; /* The index of the one here that is on its subnet, or zero. */
    int megabits;       /* That interface's speed, or zero. */
};

/* Best first: those on a subnet of this host, the faster, IPv4. */
struct sl_candidates {
    int count;
    struct sl_candidate of[SL_MOST_ADDRESSES];
};

/* Lists this host's interfaces that are running and that SLUICE_INTERFACES allows. */
sl_status sl_addresses_start(void);
void sl_addresses_stop(void);

/* A job on one host offers no address until this. Returns false if there is none even so. */
bool sl_addresses_offer(void);

/* A contact is a TCP port and the offered addresses that fit, with commas between. */
void sl_contact_format(uint16_t port, char *contact, size_t room);

/* For the contact of a process of another job. Any text is safe. If all its addresses are this
 * host's, the one candidate is loopback. */
sl_status sl_contact_resolve(const char *contact, struct sl_candidates *candidates);

/* The speed of the fastest link that is offered, or zero. */
int sl_addresses_megabits(void);

bool sl_address_is_offered(const struct sockaddr *wanted);
sl_status sl_addresses_publish(uint16_t port);

/* A peer on this host is reached by loopback. An address that this host has too, as with a
 * container bridge, leads here and not there, and is left out. If no other remains, the
 * peer is here after all: the launcher may know this host by two names. */
sl_status sl_addresses_of(int peer, struct sl_candidates *candidates);

/* True if both are the same IP address and port. */
bool sl_is_same_endpoint(const union sl_address *a, const union sl_address *b);

/* Returns `text`. */
const char *sl_address_text(const union sl_address *address, char text[SL_ADDRESS_TEXT_BYTES]);

#endif
