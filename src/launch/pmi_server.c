#include "launch/pmi_server.h"

#include "base/memory.h"
#include "boot/pmi.h"
#include "boot/spawning.h"
#include "launch/layout.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

struct request {
    struct sl_pmi_server *server;
    int rank;
    struct sl_pmi_line line;
};

SL_PRINTF(2) static void reply(const struct request *request, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *line = sl_vformat(format, arguments);
    va_end(arguments);
    request->server->send(request->server->context, request->rank, line, strlen(line));
    free(line);
}

/* A client of another version falls back to the one that we name, or gives up. */
static void serve_init(const struct request *request)
{
    const struct sl_pmi_server *server = request->server;
    if (sl_pmi_number(&request->line, "pmi_version", 0) != 1) {
        reply(request, "cmd=response_to_init pmi_version=1 pmi_subversion=1 rc=-1\n");
        return;
    }
    sl_outcome_on_init(server->outcome, request->rank);
    bool meets_parents =
        server->plan->parent.is_there && server->outcome->ranks[request->rank].init_count == 1;
    reply(request,
          "cmd=response_to_init pmi_version=1 pmi_subversion=1 rc=0 sluice_hosts=%d "
          "kvsname=sluice_%d appnum=%d universe_size=%d%s%s\n",
          SL_MAX(server->plan->host_count, 1), server->job_id,
          sl_plan_application(server->plan, request->rank), server->plan->universe_size,
          meets_parents ? " sluice_spawned=1" : "",
          server->plan->survives ? " sluice_survives=1" : "");
}

static void serve_maxes(const struct request *request)
{
    reply(request, "cmd=maxes rc=0 kvsname_max=%d keylen_max=%d vallen_max=%d\n", SL_PMI_NAME_BYTES,
          SL_PMI_KEY_BYTES, SL_PMI_VALUE_BYTES);
}

static void serve_appnum(const struct request *request)
{
    reply(request, "cmd=appnum rc=0 appnum=%d\n",
          sl_plan_application(request->server->plan, request->rank));
}

static void serve_universe_size(const struct request *request)
{
    reply(request, "cmd=universe_size rc=0 size=%d\n", request->server->plan->universe_size);
}

static void serve_store_name(const struct request *request)
{
    reply(request, "cmd=my_kvsname rc=0 kvsname=sluice_%d\n", request->server->job_id);
}

/* An entry is a key, its terminator and a value, and so compares as its key. */
static int compare_keys(const void *a, const void *b)
{
    return strcmp(a, b);
}

static void store(struct sl_pmi_server *server, const char *key, const char *value, int length)
{
    char *entry = sl_format("%s%c%.*s", key, '\0', length, value);
    char **place = tsearch(entry, &server->store, compare_keys);
    if (!place)
        sl_die_for_memory(0);
    if (*place != entry) {
        free(*place);
        *place = entry;
    }
}

/* A mapping that is too long for one value can be had only in pieces. */
static void store_mapping(struct sl_pmi_server *server)
{
    enum { PIECE_BYTES = 999 };
    char *mapping = sl_layout_mapping(server->plan);
    int length = (int)strlen(mapping);
    if (length <= PIECE_BYTES)
        store(server, "PMI_process_mapping", mapping, length);
    for (int start = 0; start < length; start += PIECE_BYTES) {
        char *key = sl_format("sluice_mapping_%d", start / PIECE_BYTES);
        store(server, key, mapping + start, PIECE_BYTES);
        free(key);
    }
    free(mapping);
    server->has_mapping = true;
}

static void serve_put(const struct request *request)
{
    const char *key = sl_pmi_text(&request->line, "key");
    const char *value = sl_pmi_text(&request->line, "value");
    if (!*key || strlen(key) > SL_PMI_KEY_BYTES || strlen(value) > SL_PMI_VALUE_BYTES) {
        reply(request, "cmd=put_result rc=-1 msg=bad_key_or_value\n");
        return;
    }
    store(request->server, key, value, SL_PMI_VALUE_BYTES);
    reply(request, "cmd=put_result rc=0\n");
}

static void serve_get(const struct request *request)
{
    const char *key = sl_pmi_text(&request->line, "key");
    if (!request->server->has_mapping)
        store_mapping(request->server);
    if (request->server->plan->parent.is_there && strcmp(key, SL_PARENT_KEY) == 0)
        store(request->server, key, request->server->plan->parent.port, SL_PMI_VALUE_BYTES);
    char *const *place = tfind(key, &request->server->store, compare_keys);
    if (place)
        reply(request, "cmd=get_result rc=0 value=%s\n", *place + strlen(key) + 1);
    else
        reply(request, "cmd=get_result rc=-1 msg=key_not_found\n");
}

static void release_barrier(struct sl_pmi_server *server)
{
    const struct sl_job_outcome *outcome = server->outcome;
    char *line = outcome->lost_count
                     ? sl_format("cmd=barrier_out rc=0 sluice_dead=%d\n", outcome->lost_count)
                     : sl_format("cmd=barrier_out rc=0\n");
    for (int rank = 0; rank < server->plan->rank_count; rank++) {
        server->in_barrier[rank] = outcome->ranks[rank].is_lost;
        if (!server->in_barrier[rank] && !server->is_vote)
            server->send(server->context, rank, line, strlen(line));
    }
    free(line);
    if (server->is_vote)
        server->announce_vote(server->context, server->has_yes);
    server->barrier_count = outcome->lost_count;
    server->is_vote = server->has_yes = false;
}

static void enter_barrier(struct sl_pmi_server *server, int rank)
{
    int rank_count = server->plan->rank_count;
    if (!server->in_barrier)
        server->in_barrier = sl_alloc_zeroed((size_t)rank_count, sizeof *server->in_barrier);
    server->barrier_count += !server->in_barrier[rank];
    server->in_barrier[rank] = true;
    if (server->barrier_count == rank_count)
        release_barrier(server);
}

void sl_pmi_on_loss(struct sl_pmi_server *server, int rank)
{
    enter_barrier(server, rank);
}

static void serve_barrier(const struct request *request)
{
    enter_barrier(request->server, request->rank);
}

static void serve_cast(const struct request *request)
{
    struct sl_pmi_server *server = request->server;
    reply(request, "cmd=sluice_cast_result rc=%d\n", server->plan->survives ? 0 : -1);
    if (!server->plan->survives)
        return;
    server->is_vote = true;
    server->has_yes |= sl_pmi_number(&request->line, "yes", 0) != 0;
    enter_barrier(server, request->rank);
}

static void serve_finalize(const struct request *request)
{
    sl_outcome_on_finalize(request->server->outcome, request->rank);
    reply(request, "cmd=finalize_ack rc=0\n");
}

static void serve_abort(const struct request *request)
{
    int code = sl_pmi_number(&request->line, "exitcode", EXIT_FAILURE);
    const char *message = sl_pmi_text(&request->line, "message");
    struct sl_job_outcome *outcome = request->server->outcome;
    if (*message)
        sl_outcome_fail(outcome, sl_pmi_exit_status(code), "%s: %s",
                        sl_outcome_name(outcome, request->rank).text, message);
    else
        sl_outcome_fail(outcome, sl_pmi_exit_status(code), "%s aborted the job with code %d",
                        sl_outcome_name(outcome, request->rank).text, code);
}

static const struct command {
    const char *name;
    void (*serve)(const struct request *request);
} COMMANDS[] = {
    {"init", serve_init},
    {"get_maxes", serve_maxes},
    {"get_appnum", serve_appnum},
    {"get_universe_size", serve_universe_size},
    {"get_my_kvsname", serve_store_name},
    {"put", serve_put},
    {"get", serve_get},
    {"barrier_in", serve_barrier},
    {"sluice_cast", serve_cast},
    {"finalize", serve_finalize},
    {"abort", serve_abort},
};

void sl_pmi_serve(struct sl_pmi_server *server, int rank, const char *bytes, size_t length)
{
    struct request request = {.server = server, .rank = rank};
    if (sl_pmi_parse(bytes, length, &request.line))
        for (size_t i = 0; i < SL_COUNT_OF(COMMANDS); i++)
            if (strcmp(sl_pmi_text(&request.line, "cmd"), COMMANDS[i].name) == 0) {
                COMMANDS[i].serve(&request);
                return;
            }
    sl_outcome_fail(server->outcome, EXIT_FAILURE,
                    "%s sent a request that mpiexec does not serve: '%.*s'",
                    sl_outcome_name(server->outcome, rank).text, (int)SL_MIN(length, 40), bytes);
}

void sl_pmi_server_release(struct sl_pmi_server *server)
{
    tdestroy(server->store, free);
    free(server->in_barrier);
}
