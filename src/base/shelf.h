/* A shelf: a memfd with a slot for the logbook of each of some ranks.
 *
 * Whoever starts the ranks makes it, and so can read a logbook after its rank has died. A rank
 * finds its slot by a ticket in its environment, which names the maker's descriptor in /proc: it
 * thus passes through any wrapper, and only to the same user. A rank holds a lock on its slot for
 * as long as it lives. */
#ifndef SL_BASE_SHELF_H
#define SL_BASE_SHELF_H
#include "base/logbook.h"

#include <sys/types.h>

#define SL_SHELF_NAME "sluice-logbooks"
#define SL_TICKET_VARIABLE "_SLUICE_LOGBOOK"

struct sl_slot {
    int shelf; /* A descriptor. */
    int number;
};

static inline off_t sl_slot_start(struct sl_slot slot)
{
    return (off_t)slot.number * (off_t)sizeof(struct sl_logbook);
}

/* Returns a descriptor, or -1. */
int sl_shelf_create(int slot_count);

struct sl_ticket {
    char text[80];
};

/* For a slot of a shelf that this process holds. Without a shelf, it is empty. */
struct sl_ticket sl_slot_ticket(struct sl_slot slot);

/* Takes the slot of a ticket, which may be NULL, unless it is out of reach or taken. */
bool sl_slot_claim(const char *ticket, struct sl_slot *slot);

/* Makes a shelf of one slot, and takes that. */
bool sl_slot_create(struct sl_slot *slot);

/* The other process that has the slot: zero if none, and negative if in another PID namespace. */
pid_t sl_slot_holder(struct sl_slot slot);

#endif
