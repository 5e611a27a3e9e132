/* A digest that passes its check makes a report without harm. */
#include "launch/fuzz_target.h"

#include "base/memory.h"
#include "report/findings.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_RANKS = 8192 };

/* The bytes follow the release's name, which no fuzzer would guess. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t length)
{
    static const struct sl_digest_head EMPTY = {.release = SL_VERSION};
    char *bytes = sl_alloc(sizeof EMPTY.release + length);
    memcpy(mempcpy(bytes, EMPTY.release, sizeof EMPTY.release), data, length);
    length += sizeof EMPTY.release;
    struct sl_digest digest;
    struct sl_report report = {0};
    if (sl_digest_unpack(bytes, length, &digest) == SL_OK &&
        digest.head->rank_count <= MOST_RANKS && sl_report_add(&report, bytes, length) == SL_OK) {
        static struct sl_findings findings;
        sl_report_finish(&report);
        sl_findings_of(&report, "the run", &findings);
    }
    sl_report_free(&report);
    free(bytes);
    return 0;
}
