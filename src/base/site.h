/* Call sites: from a return address in this process to what another process can look up. */
#ifndef SL_BASE_SITE_H
#define SL_BASE_SITE_H
#include <stdint.h>

struct sl_site {
    uint64_t offset;  /* The return address, less the object's load bias. */
    char object[256]; /* Its path, or empty if none is known. */
};

void sl_site_locate(uint64_t address, struct sl_site *site);

/* Takes the return address of a call that this thread is still in. If that lies in the Fortran or
 * C++ bindings or in this library, it gives the address to which those return. */
uint64_t sl_site_past_wrappers(uint64_t address);

#endif
