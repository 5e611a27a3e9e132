#include "inspect/describe.h"

#include "base/call.h"
#include "base/memory.h"
#include "base/source_line.h"
#include "base/text.h"
#include "inspect/fields.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

static const char *const CAUSES[SL_CAUSE_COUNT] = {
    [SL_CAUSE_ERROR] = "error",
    [SL_CAUSE_ABORT] = "abort",
    [SL_CAUSE_DEADLOCK] = "deadlock",
    [SL_CAUSE_LOST_PEER] = "lost_peer",
    [SL_CAUSE_CORRUPT_FRAME] = "corrupt_frame",
    [SL_CAUSE_OUT_OF_MEMORY] = "out_of_memory",
};

static bool has_failed(const struct sl_logbook *logbook)
{
    return logbook->failure.cause > SL_NO_FAILURE && logbook->failure.cause < SL_CAUSE_COUNT;
}

struct sl_sighting sl_view_of(const struct sl_logbook *logbook, bool live)
{
    const struct sl_reading *reading = &logbook->reading;
    if (has_failed(logbook) && !live)
        return (struct sl_sighting){logbook, &logbook->frozen, logbook->failure.at_ns};
    return (struct sl_sighting){logbook, &logbook->now,
                                reading->ended_ns ? reading->ended_ns : reading->at_ns};
}

static json_t *describe_site(const struct sl_logbook *logbook, uint64_t site)
{
    for (int i = 0; i < SL_LOGGED_OBJECTS; i++) {
        struct sl_logged_object object = logbook->objects[i];
        if (site - object.start >= object.bytes)
            continue;
        char line[SL_SOURCE_LINE_BYTES];
        object.path[sizeof object.path - 1] = '\0';
        sl_source_line(object.path, site - object.bias, line);
        return sl_json_text(line, sizeof line);
    }
    return NULL;
}

static json_t *describe_peer(const struct sl_logbook *logbook, int peer)
{
    return peer >= 0 && peer < logbook->size ? json_integer(peer) : NULL;
}

static json_t *describe_wait(struct sl_sighting view, const struct sl_wait_note *note)
{
    char words[4 * SL_WAIT_NAME_BYTES] = "";
    FILE *out = fmemopen(words, sizeof words, "w");
    if (!out)
        sl_die_for_memory(sizeof words);
    sl_wait_note_print(out, note,
                       note->peer >= view.logbook->size ? "a rank of another job"
                       : note->peer >= 0                ? SL_PEER_MARK
                                                        : NULL);
    fclose(out);
    bool has_peer = strstr(words, SL_PEER_MARK);
    return json_pack("{so ss* so* so* sf}", "words", sl_json_text(words, sizeof words), "call",
                     sl_call_name(note->call.number), "site",
                     describe_site(view.logbook, note->call.site), "peer",
                     has_peer ? describe_peer(view.logbook, note->peer) : NULL, "seconds",
                     sl_view_age_s(view, note->since_ns));
}

static const char *state_of(struct sl_sighting view)
{
    const struct sl_logbook *logbook = view.logbook;
    if (view.moment == &logbook->frozen)
        return "failed";
    if (logbook->is_finalized)
        return "finalized";
    if (!logbook->reading.state)
        return "ended";
    return logbook->reading.state == 'T' || logbook->reading.state == 't' ? "stopped" : "running";
}

json_t *sl_describe_rank(struct sl_sighting view)
{
    const struct sl_logbook *logbook = view.logbook;
    const struct sl_moment *moment = view.moment;
    /* Most jobs that exit with a status have finalized, and should not wait for addr2line. */
    bool is_done = logbook->is_finalized && moment != &logbook->frozen;
    json_t *waits = json_array();
    for (uint32_t i = 0; i < SL_MIN(moment->waits.count, SL_NOTED_WAITS); i++)
        json_array_append_new(waits, describe_wait(view, &moment->waits.notes[i]));
    return json_pack("{si so si so ss ss* so* so}", "rank", logbook->rank, "host",
                     sl_json_text(logbook->host, sizeof logbook->host), "pid", logbook->pid,
                     "program", sl_json_text(logbook->program, sizeof logbook->program), "state",
                     state_of(view), "call", sl_call_name(moment->call.number), "site",
                     is_done ? NULL : describe_site(logbook, moment->call.site), "waits", waits);
}

struct failure {
    const char *cause;
    char *text;
};

static struct failure noted_failure(const struct sl_logged_failure *noted)
{
    char limit[SL_BYTES_TEXT];
    int room = sizeof noted->text;
    if (noted->cause == SL_CAUSE_OUT_OF_MEMORY && noted->memory_limit > 0)
        return (struct failure){CAUSES[noted->cause],
                                sl_format("%.*s, under a limit of %s (ulimit -v or -d)", room,
                                          noted->text,
                                          sl_format_bytes(noted->memory_limit, limit))};
    return (struct failure){CAUSES[noted->cause], sl_format("%.*s", room, noted->text)};
}

static struct failure killed_for_memory(int64_t memory_limit)
{
    char limit[SL_BYTES_TEXT];
    bool is_limited = memory_limit < INT64_MAX;
    return (struct failure){
        CAUSES[SL_CAUSE_OUT_OF_MEMORY],
        sl_format("it was killed by signal %d (%s), probably for want of memory: while it ran, the "
                  "kernel killed for that in its control group%s%s",
                  SIGKILL, strsignal(SIGKILL), is_limited ? ", whose limit is " : "",
                  is_limited ? sl_format_bytes(memory_limit, limit) : "")};
}

static struct failure fatal_signal(int signal)
{
    bool is_crash = signal == SIGSEGV || signal == SIGBUS || signal == SIGFPE || signal == SIGILL ||
                    signal == SIGABRT || signal == SIGTRAP || signal == SIGSYS;
    return (struct failure){is_crash ? "crash" : "killed",
                            sl_format("it %s signal %d (%s)",
                                      is_crash ? "crashed with" : "was killed by", signal,
                                      strsignal(signal))};
}

static struct failure untimely_end(const struct sl_logbook *logbook)
{
    const struct sl_reading *reading = &logbook->reading;
    if (reading->memory_limit > 0)
        return killed_for_memory(reading->memory_limit);
    if (reading->ended_ns && WIFSIGNALED(reading->wait_status))
        return fatal_signal(WTERMSIG(reading->wait_status));
    if (logbook->is_finalized || reading->state)
        return (struct failure){0};
    if (!reading->ended_ns)
        return (struct failure){"exit", sl_format("it ended without calling MPI_Finalize")};
    return (struct failure){"exit",
                            sl_format("it exited with status %d without calling MPI_Finalize",
                                      WEXITSTATUS(reading->wait_status))};
}

/* An error is raised once its call is over, and its text starts with the call's name. */
static json_t *operation_of(struct sl_sighting view, const char *text)
{
    const char *call = sl_call_name(view.moment->call.number);
    if (!call && view.moment->waits.count > 0)
        call = sl_call_name(view.moment->waits.notes[0].call.number);
    if (strncmp(text, "MPI", strlen("MPI")) == 0 && text[strcspn(text, ": ")] == ':')
        return sl_json_text(text, strcspn(text, ":"));
    return call ? json_string(call) : json_null();
}

json_t *sl_describe_failure(const struct sl_logbook *logbook, bool end_counts)
{
    struct failure failure = has_failed(logbook) ? noted_failure(&logbook->failure)
                             : end_counts        ? untimely_end(logbook)
                                                 : (struct failure){0};
    if (!failure.cause)
        return NULL;
    struct sl_sighting view = sl_view_of(logbook, false);
    json_int_t unix_ns = logbook->reading.at_unix_ns - (logbook->reading.at_ns - view.at_ns);
    json_t *described = json_pack(
        "{si so so* ss so so* sI}", "rank", logbook->rank, "operation",
        operation_of(view, failure.text), "site", describe_site(logbook, view.moment->call.site),
        "cause", failure.cause, "text", sl_json_text(failure.text, strlen(failure.text)), "peer",
        has_failed(logbook) ? describe_peer(logbook, logbook->failure.peer) : NULL, "unix_us",
        unix_ns / SL_NS_PER_US);
    free(failure.text);
    return described;
}
