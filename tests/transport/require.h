/* For tests that run a transport with nothing above it. */
#ifndef SL_TESTS_TRANSPORT_REQUIRE_H
#define SL_TESTS_TRANSPORT_REQUIRE_H
#include "transport/transport.h"

static inline void require(bool holds, const char *what)
{
    if (!holds)
        sl_die("%s does not hold", what);
}

static inline void poll_or_nap(void)
{
    uint32_t ticket = sl_transport_arm();
    if (!sl_transport_poll())
        sl_transport_sleep(sl_transport_prepare_sleep(ticket, 1000000));
}

#endif
