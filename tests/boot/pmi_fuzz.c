#include "pmi_fuzz.h"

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

static void check_line(const char *bytes, size_t length)
{
    struct sl_pmi_line line;
    if (!sl_pmi_parse(bytes, length, &line))
        return;
    for (int i = 0; i < line.field_count; i++) {
        const struct sl_pmi_field *field = &line.fields[i];
        if (strpbrk(field->key, " =") ||
            !memmem(bytes, length, field->value, strlen(field->value)) ||
            sl_pmi_count_hosts(field->value, (int)length) < 0)
            abort();
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t length)
{
    struct sl_program program = {.rank_count = RANKS};
    struct sl_plan plan = {.programs = &program, .program_count = 1, .rank_count = RANKS};
    struct sl_outcome outcome;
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
