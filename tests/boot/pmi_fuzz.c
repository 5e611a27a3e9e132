#include "pmi_fuzz.h"

#include "base/memory.h"
#include "boot/pmi.h"
#include "launch/pmi_server.h"

#include <stdlib.h>
#include <string.h>

enum { RANKS = 2 };

/* Whatever was asked, the answer is one line that a client can read. */
static void check_reply(void *context, int rank, const char *bytes, size_t length)
{
    (void)context;
    struct sl_pmi_line line;
    if (rank < 0 || rank >= RANKS || bytes[length - 1] != '\n' ||
        !sl_pmi_parse(bytes, length - 1, &line))
        abort();
}

static void check_mapping(const char *mapping, int ranks)
{
    int *host_of = sl_alloc((size_t)ranks * sizeof *host_of);
    if (sl_pmi_map_ranks(mapping, ranks, host_of))
        for (int rank = 0; rank < ranks; rank++)
            if (host_of[rank] < 0 || host_of[rank] >= ranks)
                abort();
    free(host_of);
}

static void check_line(const char *bytes, size_t length)
{
    struct sl_pmi_line line;
    if (!sl_pmi_parse(bytes, length, &line))
        return;
    for (int i = 0; i < line.field_count; i++) {
        const struct sl_pmi_field *field = &line.fields[i];
        if (strpbrk(field->key, " =") || !memmem(bytes, length, field->value, strlen(field->value)))
            abort();
        check_mapping(field->value, (int)length);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t length)
{
    struct sl_program program = {.rank_count = RANKS};
    struct sl_plan plan = {.programs = &program, .program_count = 1, .rank_count = RANKS};
    struct sl_job_outcome outcome;
    sl_outcome_init(&outcome, RANKS);
    struct sl_pmi_server server = {.plan = &plan, .outcome = &outcome, .send = check_reply};
    const char *bytes = (const char *)data;
    for (size_t start = 0, end = 0, count = 0; start < length; start = ++end) {
        while (end < length && bytes[end] != '\n')
            end++;
        check_line(bytes + start, end - start);
        sl_pmi_serve(&server, (int)(count++ % RANKS), bytes + start, end - start);
    }
    sl_pmi_server_release(&server);
    free(outcome.ranks);
    return 0;
}
