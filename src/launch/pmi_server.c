#include "launch/pmi_server.h"

#include "base/memory.h"
#include "boot/pmi.h"
#include "launch/buffer.h"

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
    reply(request,
          "cmd=response_to_init pmi_version=1 pmi_subversion=1 rc=0 sluice_hosts=1 "
          "kvsname=sluice_%d appnum=%d universe_size=%d\n",
          server->job_id, sl_plan_application(server->plan, request->rank),
          server->plan->universe_size);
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

static void serve_put(const struct request *request)
{
    const char *key = sl_pmi_text(&request->line, "key");
    const char *value = sl_pmi_text(&request->line, "value");
    if (!*key || strlen(key) > SL_PMI_KEY_BYTES || strlen(value) > SL_PMI_VALUE_BYTES) {
        reply(request, "cmd=put_result rc=-1 msg=bad_key_or_value\n");
        return;
    }
    char *entry = sl_format("%s%c%s", key, '\0', value);
    char **place = tsearch(entry, &request->server->store, compare_keys);
    if (!place)
        sl_die("out of memory");
    if (*place != entry) {
        free(*place);
        *place = entry;
    }
    reply(request, "cmd=put_result rc=0\n");
}

static void serve_get(const struct request *request)
{
    const char *key = sl_pmi_text(&request->line, "key");
    char *const *place = tfind(key, &request->server->store, compare_keys);
    if (place)
        reply(request, "cmd=get_result rc=0 value=%s\n", *place + strlen(key) + 1);
    else if (strcmp(key, "PMI_process_mapping") == 0)
        reply(request, "cmd=get_result rc=0 value=(vector,(0,1,%d))\n",
              request->server->plan->rank_count);
    else
        reply(request, "cmd=get_result rc=-1 msg=key_not_found\n");
}

static void serve_barrier(const struct request *request)
{
    static const char RELEASE[] = "cmd=barrier_out rc=0\n";
    struct sl_pmi_server *server = request->server;
    int rank_count = server->plan->rank_count;
    if (!server->in_barrier)
        server->in_barrier = sl_alloc_zeroed((size_t)rank_count, sizeof *server->in_barrier);
    server->barrier_count += !server->in_barrier[request->rank];
    server->in_barrier[request->rank] = true;
    if (server->barrier_count < rank_count)
        return;
    server->barrier_count = 0;
    for (int rank = 0; rank < rank_count; rank++) {
        server->in_barrier[rank] = false;
        server->send(server->context, rank, RELEASE, strlen(RELEASE));
    }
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
    struct sl_outcome *outcome = request->server->outcome;
    if (*message)
        sl_outcome_fail(outcome, sl_pmi_exit_status(code), "rank %d: %s", request->rank, message);
    else
        sl_outcome_fail(outcome, sl_pmi_exit_status(code), "rank %d aborted the job with code %d",
                        request->rank, code);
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
                    "rank %d sent a request that mpiexec does not serve: '%.*s'", rank,
                    (int)SL_MIN(length, 40), bytes);
}

void sl_pmi_server_release(struct sl_pmi_server *server)
{
    tdestroy(server->store, free);
    free(server->in_barrier);
}
