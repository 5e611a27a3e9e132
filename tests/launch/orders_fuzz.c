/* Whatever passes for orders gives each of the host's ranks a program. */
#include "fuzz_target.h"

#include "base/memory.h"
#include "launch/orders.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t length)
{
    /* The copy has no byte to spare, so that a sanitizer sees any read past it. */
    char *copy = memcpy(sl_alloc(SL_MAX(length, 1)), data, length);
    struct sl_plan plan = {0};
    bool accepted = sl_orders_decode(copy, length, &plan);
    for (int i = 0; accepted && i < plan.here.count; i++) {
        int rank = plan.here.numbers[i], application = sl_plan_application(&plan, rank);
        if (application >= plan.program_count || !plan.programs[application].arguments[0] ||
            sl_ranks_find(&plan.here, rank) != i)
            abort();
    }
    sl_orders_release(&plan);
    free(copy);
    return 0;
}
