/* A plausible hello is within its limits, and any byte of a body is on one of its stripes. */
#include "wire_fuzz.h"

#include "transport/tcp/wire.h"

#include <stdlib.h>
#include <string.h>

static void require(bool holds)
{
    if (!holds)
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct sl_hello hello = {0};
    if (size == 0)
        return 0;
    memcpy(&hello, data, SL_MIN(size, sizeof hello));
    if (sl_hello_is_plausible(&hello, 1, 4))
        require(hello.from >= 0 && hello.from < 4 && hello.stripe <= SL_MOST_STRIPES);
    uint8_t stripes = data[size - 1];
    size_t offset = 0;
    memcpy(&offset, data, SL_MIN(size, sizeof offset));
    require(!stripes || stripes >> sl_stripe_at(stripes, offset) & 1);
    return 0;
}
