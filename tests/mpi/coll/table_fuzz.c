/* A tuning table is refused with one of its lines named, or gives rules that can be followed. */
#include "launch/fuzz_target.h"
#include "mpi/coll/choice/table.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t length)
{
    struct sl_tuning tuning;
    if (sl_tuning_parse((const char *)data, length, &tuning) != SL_OK) {
        long line = strtol(sl_failure_text() + strlen("line "), NULL, 10);
        if (line < 1 || (size_t)line > length + 1 || tuning.count > 0)
            abort();
    }
    for (size_t i = 0; i < tuning.count; i++) {
        const struct sl_rule *rule = &tuning.rules[i].rule;
        if (!sl_collective_has(tuning.rules[i].collective, rule->method) || rule->bytes.least < 0 ||
            rule->bytes.least > rule->bytes.most)
            abort();
    }
    sl_tuning_clear(&tuning);
    return 0;
}
