#include "inspect/explain.h"

#include "base/memory.h"
#include "inspect/fields.h"

#include <ctype.h>
#include <stdlib.h>

enum { SHOWN_EVENTS = 12 };

static void explain_failure(FILE *out, const json_t *record, const json_t *failure)
{
    json_int_t rank = sl_number_field(failure, "rank"), peer = sl_number_field(failure, "peer");
    const char *operation = sl_text_field(failure, "operation");
    const char *site = sl_text_field(failure, "site"), *text = sl_text_field(failure, "text");
    if (rank < 0) {
        fprintf(out, "No rank saw a failure of its own: %s.\n", text);
        return;
    }
    fprintf(out, "The first failure was that of rank %lld on %s, ", rank,
            sl_text_field(sl_record_rank(record, rank), "host"));
    if (*operation)
        fprintf(out, "in %s%s%s:\n", operation, *site ? " at " : "", site);
    else
        fprintf(out, "outside MPI%s%s:\n", *site ? ", after its call at " : "", site);
    fputs("  ", out);
    if (sl_field_is(failure, "cause", "lost_peer") ||
        sl_field_is(failure, "cause", "corrupt_frame"))
        fprintf(out, peer >= 0 ? "it lost rank %lld: " : "it lost a rank of another job: ", peer);
    fprintf(out, "%s\n", text);
    /* A job may outlive its first failure, and end for another reason. */
    const char *verdict = sl_text_field(record, "verdict");
    if (*verdict && !sl_field_is(failure, "text", verdict))
        fprintf(out, "In the end mpiexec said: %s\n", verdict);
}

static void print_value(FILE *out, const json_t *value)
{
    if (json_is_integer(value))
        fprintf(out, "%lld", json_integer_value(value));
    else
        fputs(json_is_string(value) ? json_string_value(value) : "?", out);
}

/* Writes `before`, the value of a field, and `after`. */
static void print_field(FILE *out, const char *before, const json_t *object, const char *name,
                        const char *after)
{
    fputs(before, out);
    print_value(out, json_object_get(object, name));
    fputs(after, out);
}

static void print_transfer(FILE *out, const json_t *transfer)
{
    if (sl_field_is(transfer, "peer", "any"))
        fputs("any rank, ", out);
    else
        print_field(out, "rank ", transfer, "peer", ", ");
    if (json_is_true(json_object_get(transfer, "collective")))
        fputs("for a collective, ", out);
    else if (sl_field_is(transfer, "tag", "any"))
        fputs("any tag, ", out);
    else
        print_field(out, "tag ", transfer, "tag", ", ");
    print_field(out, "", transfer, "bytes", " bytes");
    print_field(out, " (", transfer, "stage", ")");
}

static void print_credit(FILE *out, const json_t *credit)
{
    print_field(out, "rank ", credit, "peer", ": ");
    print_field(out, "", credit, "own_envelopes", " envelopes and ");
    print_field(out, "", credit, "own_bytes", " bytes left to spend; ");
    print_field(out, "", credit, "held_envelopes", " and ");
    print_field(out, "", credit, "held_bytes", " held for it");
}

static void print_connection(FILE *out, const json_t *connection)
{
    print_field(out, "rank ", connection, "peer", ": ");
    print_field(out, "", connection, "state", ", with ");
    print_field(out, "", connection, "unsent_bytes", " bytes unsent");
}

static void explain_list(FILE *out, const char *title, const json_t *list,
                         void (*print_item)(FILE *out, const json_t *item))
{
    const json_t *listed = sl_array_field(list, "listed");
    json_int_t count = sl_number_field(list, "count"), shown = (json_int_t)json_array_size(listed);
    if (count <= 0)
        return;
    fprintf(out, "  %s:\n", title);
    for (size_t i = 0; i < json_array_size(listed); i++) {
        fputs("    ", out);
        print_item(out, json_array_get(listed, i));
        fputc('\n', out);
    }
    if (count > shown)
        fprintf(out, "    and %lld more\n", count - shown);
}

static void explain_events(FILE *out, const json_t *events)
{
    size_t count = json_array_size(events);
    if (count > 0)
        fputs("  Its last events:\n", out);
    for (size_t i = count - SL_MIN(count, SHOWN_EVENTS); i < count; i++) {
        json_t *event = json_array_get(events, i);
        fprintf(out, "    %8.3f s before: %s",
                json_number_value(json_object_get(event, "seconds_before")),
                sl_text_field(event, "event"));
        for (void *field = json_object_iter(event); field;
             field = json_object_iter_next(event, field))
            if (json_is_integer(json_object_iter_value(field)))
                fprintf(out, ", %s %lld", json_object_iter_key(field),
                        json_integer_value(json_object_iter_value(field)));
        fputc('\n', out);
    }
}

static void explain_snapshot(FILE *out, const json_t *rank)
{
    const json_t *queues = json_object_get(rank, "queues");
    double age_s = json_number_value(json_object_get(rank, "snapshot_seconds_before"));
    if (!queues) {
        fputs("  It had not yet waited long enough to note its queues.\n", out);
        return;
    }
    if (age_s >= 0.001)
        fprintf(out, "  It last noted its queues %.3f s before.\n", age_s);
    explain_list(out, "Receives that no message had matched", json_object_get(queues, "receives"),
                 print_transfer);
    explain_list(out, "Messages that no receive had matched", json_object_get(queues, "kept"),
                 print_transfer);
    explain_list(out, "Unfinished sends", json_object_get(queues, "sends"), print_transfer);
    explain_list(out, "Credit", json_object_get(rank, "credits"), print_credit);
    explain_list(out, "Connections", json_object_get(rank, "connections"), print_connection);
}

static void explain_details(FILE *out, const json_t *record, json_int_t number)
{
    const json_t *rank = sl_record_rank(record, number);
    const json_t *counters = json_object_get(rank, "counters");
    if (!counters) {
        fprintf(out, "\nThere are no details of rank %lld.\n", number);
        return;
    }
    fprintf(out, "\nRank %lld, process %lld on %s:\n  Messages: %lld sent, %lld received.\n",
            number, sl_number_field(rank, "pid"), sl_text_field(rank, "host"),
            sl_number_field(counters, "messages_sent"),
            sl_number_field(counters, "messages_received"));
    explain_snapshot(out, rank);
    explain_events(out, sl_array_field(rank, "events"));
}

static void explain(FILE *out, const json_t *record, bool is_live, int rank)
{
    const json_t *failure = json_object_get(record, "failure");
    json_int_t size = sl_number_field(record, "size"), failed = sl_number_field(failure, "rank");
    fprintf(out, "A job of %lld rank%s of %s ", size, size == 1 ? "" : "s",
            sl_text_field(json_array_get(sl_array_field(record, "ranks"), 0), "program"));
    if (is_live)
        fputs("is running.\n", out);
    else
        fprintf(out, "failed at %s.\n", sl_text_field(record, "time"));
    if (json_is_object(failure))
        explain_failure(out, record, failure);
    fputs(is_live ? "\nIts ranks now:\n" : "\nIts ranks then:\n", out);
    sl_explain_ranks(out, record);
    if (rank != SL_NO_RANK || (failed >= 0 && !is_live))
        explain_details(out, record, rank != SL_NO_RANK ? rank : failed);
}

/* U+0080 to U+009F, of which some terminals take each for an escape sequence's start. */
static bool starts_with_high_control(const char *text)
{
    return (unsigned char)text[0] == 0xc2 && (unsigned char)text[1] < 0xa0;
}

/* A name from a record must not be able to steer the terminal. */
void sl_explain(FILE *out, const json_t *record, bool is_live, int rank)
{
    char *text;
    size_t length;
    FILE *draft = open_memstream(&text, &length);
    if (!draft)
        sl_die_for_memory(BUFSIZ);
    explain(draft, record, is_live, rank);
    fclose(draft);
    for (size_t i = 0; i < length; i++) {
        if (starts_with_high_control(&text[i]))
            text[++i] = '?';
        fputc(iscntrl((unsigned char)text[i]) && text[i] != '\n' ? '?' : text[i], out);
    }
    free(text);
}
