/* Port names, `soft` lists and a spawn's orders: whatever is accepted makes sense. */
#include "launch/fuzz_target.h"

#include "base/memory.h"
#include "launch/orders.h"
#include "mpi/dynamic/soft.h"
#include "transport/tcp/port_name.h"

#include <stdlib.h>
#include <string.h>

static void check_port_name(const char *text)
{
    struct sl_port_name name = {0}, again = {0};
    struct sl_candidates candidates;
    char formatted[SL_PORT_NAME_BYTES];
    if (sl_contact_resolve(text, &candidates) == SL_OK && candidates.count < 1)
        abort();
    if (!sl_port_name_parse(text, &name))
        return;
    sl_port_name_format(&name, formatted);
    if (!sl_port_name_parse(formatted, &again) || memcmp(&name, &again, sizeof name) != 0)
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t length)
{
    char *text = memcpy(sl_alloc_zeroed(length + 1, 1), data, length);
    check_port_name(text);
    int chosen;
    if (sl_soft_choose(text, 10, &chosen) && (chosen < 0 || chosen > 10))
        abort();
    struct sl_plan plan = {0};
    bool accepted = sl_spawn_orders_decode(text, length, &plan);
    for (int i = 0; accepted && i < plan.program_count; i++)
        if (plan.programs[i].rank_count < 1 || !plan.programs[i].arguments[0])
            abort();
    sl_orders_release(&plan);
    free(text);
    return 0;
}
