#include "sim/topology/site/hosts.h"

#include "base/draft.h"
#include "base/text.h"
#include "launch/hostfile.h"
#include "sim/base/array.h"
#include "sim/base/inputs.h"
#include "sim/topology/site/hostlist.h"
#include "sim/topology/site/site.h"

#include <ctype.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char *key_of(const char *name, char key[SIM_HOST_BYTES])
{
    snprintf(key, SIM_HOST_BYTES, "%s", name);
    for (char *letter = key; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    return key;
}

/* Or -1. */
static int look_up(const struct sim_hosts *hosts, const char *name)
{
    const json_t *node = json_object_get(hosts->nodes, key_of(name, (char[SIM_HOST_BYTES]){0}));
    return node ? (int)json_integer_value(node) : -1;
}

static void set_name(struct sim_hosts *hosts, int node, char *name)
{
    hosts->names[node] = name;
    json_object_set_new_nocheck(hosts->nodes, key_of(name, (char[SIM_HOST_BYTES]){0}),
                                json_integer(node));
}

static sl_status name_next(const char *name, void *context)
{
    struct sim_hosts *hosts = context;
    if (!sim_is_host_name(name))
        return sl_fail(SL_ERR_ARG, "'%.60s' is no host's name", name);
    if (look_up(hosts, name) >= 0)
        return sl_fail(SL_ERR_ARG, "two nodes are named %.60s", name);
    set_name(hosts, (int)json_object_size(hosts->nodes), sl_copy_text(name));
    return SL_OK;
}

static void name_from_site(struct sim_hosts *hosts, const struct sim_terminal *terminals)
{
    for (int node = 0; node < hosts->node_count; node++) {
        const char *host = terminals[node].host;
        int rival = host ? look_up(hosts, host) : -1;
        if (!host || (rival >= 0 && strverscmp(terminals[rival].name, terminals[node].name) <= 0))
            continue;
        if (rival >= 0) {
            free(hosts->names[rival]);
            hosts->names[rival] = NULL;
        }
        set_name(hosts, node, sl_copy_text(host));
    }
}

sl_status sim_hosts_make(struct sim_hosts *hosts, const struct sim_topology *topology,
                         const char *names)
{
    int count = topology->node_count;
    *hosts = (struct sim_hosts){count, SIM_ZEROED(char *, count), json_object()};
    const struct sim_site *site = sim_site_of(topology);
    if (names) {
        sl_status status = sim_hostlist_visit(names, count, name_next, hosts);
        if (status == SL_OK && !hosts->names[count - 1])
            return sl_fail(SL_ERR_ARG, "'%.60s' has %zu names, and there are %d nodes", names,
                           json_object_size(hosts->nodes), count);
        return status;
    }
    if (site)
        name_from_site(hosts, site->survey.terminals);
    for (int node = 0; node < count && !site; node++)
        set_name(hosts, node, sl_format("node%d", node));
    return SL_OK;
}

void sim_hosts_destroy(struct sim_hosts *hosts)
{
    for (int node = 0; node < hosts->node_count; node++)
        free(hosts->names[node]);
    free(hosts->names);
    json_decref(hosts->nodes);
    *hosts = (struct sim_hosts){0};
}

sl_status sim_hosts_find(const struct sim_hosts *hosts, const char *name, int *node)
{
    char brief[SIM_HOST_BYTES];
    snprintf(brief, sizeof brief, "%.*s", (int)strcspn(name, "."), name);
    int64_t found = look_up(hosts, name);
    if (found < 0)
        found = look_up(hosts, brief);
    if (found < 0 && !sl_parse_integer(name, 0, hosts->node_count - 1, &found)) {
        const char *example = json_object_iter_key(json_object_iter(hosts->nodes));
        return sl_fail(
            SL_ERR_ARG,
            "the network has no host '%.60s'; its nodes are 0 to %d, with names like %.60s", name,
            hosts->node_count - 1, example ? example : "none");
    }
    *node = (int)found;
    return SL_OK;
}

static sl_status fill_slots(const struct sim_hosts *hosts, const struct sl_host_list *list,
                            const char *path, int rank_count, int *nodes)
{
    int rank = 0;
    for (size_t i = 0; i < list->count; i++) {
        int node = 0;
        if (sim_hosts_find(hosts, list->entries[i].name, &node) != SL_OK)
            return sl_fail(SL_ERR_ARG, "%.80s: %s", path, sl_failure_text());
        for (int slot = 0; slot < list->entries[i].slots && rank < rank_count; slot++)
            nodes[rank++] = node;
    }
    if (rank < rank_count)
        return sl_fail(SL_ERR_ARG, "%.100s has slots for %d of the %d ranks", path, rank,
                       rank_count);
    return SL_OK;
}

sl_status sim_hosts_read(const struct sim_hosts *hosts, const char *path, int rank_count,
                         int *nodes)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return sl_fail_errno("cannot read %.100s", path);
    sim_note_input(path);
    struct sl_host_list list = {0};
    sl_status status = sl_hosts_read(fd, path, &list);
    close(fd);
    if (status == SL_OK)
        status = fill_slots(hosts, &list, path, rank_count, nodes);
    sl_hosts_release(&list);
    return status;
}

struct hostfile {
    const struct sim_hosts *hosts;
    const int *nodes;
    int rank_count;
};

static void print_hostfile(FILE *file, const void *data)
{
    const struct hostfile *hostfile = data;
    for (int rank = 0; rank < hostfile->rank_count; rank++)
        fprintf(file, "%s\n", hostfile->hosts->names[hostfile->nodes[rank]]);
}

sl_status sim_hosts_write(const struct sim_hosts *hosts, const char *path, const int *nodes,
                          int rank_count)
{
    return sl_draft_write(path, print_hostfile, &(struct hostfile){hosts, nodes, rank_count});
}
