#include "launch/layout.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "launch/locality.h"
#include "launch/slurm.h"

#include <errno.h>
#include <fcntl.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A host that some list names. It may get no rank. */
struct candidate {
    char *name;
    bool is_local;
    int number;     /* Among the plan's hosts, or -1. */
    int most;       /* The sum of its max_slots in the list in use; SL_MAX_RANKS if one has none. */
    int slots_left; /* While a list is turned into slots. */
};

struct layout {
    struct sl_plan *plan;
    void *candidates;
    struct candidate *local; /* This host, under the first of its names. */
    /* Of the list at hand. The last only shows that there are more than a job can use. */
    struct candidate *slots[SL_MAX_RANKS + 1];
    int slot_count, next_slot;
};

static int compare_names(const void *a, const void *b)
{
    return strcasecmp(((const struct candidate *)a)->name, ((const struct candidate *)b)->name);
}

static void release_candidate(void *candidate)
{
    free(((struct candidate *)candidate)->name);
    free(candidate);
}

static struct candidate *find_candidate(struct layout *layout, char *name)
{
    struct candidate wanted = {.name = name};
    struct candidate **place = tfind(&wanted, &layout->candidates, compare_names);
    if (!place) {
        struct candidate *made = sl_alloc(sizeof *made);
        *made = (struct candidate){sl_copy_text(name), sl_is_this_host(name), .number = -1};
        place = tsearch(made, &layout->candidates, compare_names);
        if (!place)
            sl_die_for_memory(0);
        if (made->is_local && !layout->local)
            layout->local = made;
    }
    return (*place)->is_local ? layout->local : *place;
}

static void add_slots(struct layout *layout, struct candidate *host, int count)
{
    for (; count > 0 && layout->slot_count <= SL_MAX_RANKS; count--)
        layout->slots[layout->slot_count++] = host;
}

/* Goes round the hosts, and takes from each a turn's worth of the slots that it has left. */
static void add_slots_in_rounds(struct layout *layout, struct candidate **hosts, size_t count)
{
    while (count > 0) {
        size_t kept = 0;
        for (size_t i = 0; i < count; i++) {
            int turn = layout->plan->map_by_host ? 1 : hosts[i]->slots_left;
            add_slots(layout, hosts[i], turn);
            hosts[i]->slots_left -= layout->slot_count > SL_MAX_RANKS ? hosts[i]->slots_left : turn;
            if (hosts[i]->slots_left > 0)
                hosts[kept++] = hosts[i];
        }
        count = kept;
    }
}

static void make_slots(struct layout *layout, const struct sl_host_list *list)
{
    const struct sl_plan *plan = layout->plan;
    struct candidate **distinct = sl_alloc_zeroed(list->count, sizeof *distinct);
    size_t distinct_count = 0;
    layout->slot_count = layout->next_slot = 0;
    for (size_t i = 0; i < list->count; i++)
        find_candidate(layout, list->entries[i].name)->most = 0;
    for (const struct sl_host_entry *entry = list->entries; entry < list->entries + list->count;
         entry++) {
        struct candidate *host = find_candidate(layout, entry->name);
        host->most = entry->most ? SL_MIN(host->most + entry->most, SL_MAX_RANKS) : SL_MAX_RANKS;
        if (!plan->ranks_per_host && !plan->map_by_host) {
            add_slots(layout, host, entry->slots);
            continue;
        }
        if (host->slots_left == 0)
            distinct[distinct_count++] = host;
        host->slots_left = plan->ranks_per_host
                               ? plan->ranks_per_host
                               : SL_MIN(host->slots_left + entry->slots, SL_MAX_RANKS + 1);
    }
    add_slots_in_rounds(layout, distinct, distinct_count);
    free(distinct);
}

static sl_status read_hostfile(const char *path, struct sl_host_list *list)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return sl_fail(SL_ERR_ARG, "cannot read %.100s: %s", path, strerror(errno));
    sl_status status = sl_hosts_read(fd, path, list);
    close(fd);
    return status;
}

/* A job that a rank starts or spawns stays on the rank's host. */
static bool is_to_fill_allocation(const struct sl_plan *plan)
{
    return sl_in_slurm_allocation() && !getenv("PMI_RANK") && !plan->parent.is_there;
}

static sl_status take_hosts(struct layout *layout, const struct sl_program *program)
{
    struct sl_host_list list = {0};
    sl_status status;
    if (program->hostfile)
        status = read_hostfile(program->hostfile, &list);
    else if (!program->hosts && is_to_fill_allocation(layout->plan))
        status = sl_slurm_hosts(&list);
    else
        status =
            sl_hosts_parse_word(program->hosts ? program->hosts : "localhost", "-hosts", &list);
    if (status == SL_OK)
        make_slots(layout, &list);
    sl_hosts_release(&list);
    return status;
}

static sl_status place_rank(struct layout *layout, int rank)
{
    struct sl_plan *plan = layout->plan;
    struct candidate *host = layout->slots[layout->next_slot++];
    if (layout->next_slot == layout->slot_count)
        layout->next_slot = 0;
    if (host->number < 0) {
        host->number = plan->host_count++;
        plan->hosts[host->number] =
            (struct sl_planned_host){.name = sl_copy_text(host->name), .is_local = host->is_local};
    }
    plan->host_of[rank] = host->number;
    if (++plan->hosts[host->number].ranks.count > host->most)
        return sl_fail(SL_ERR_ARG, "%.100s would get more ranks than its max_slots, %d", host->name,
                       host->most);
    return SL_OK;
}

static sl_status add_ranks(struct sl_plan *plan, struct sl_program *program)
{
    program->rank_count = SL_MAX(program->rank_count, 1);
    plan->rank_count += program->rank_count;
    return plan->rank_count <= SL_MAX_RANKS
               ? SL_OK
               : sl_fail(SL_ERR_ARG, "a job may have at most %d ranks", SL_MAX_RANKS);
}

static bool names_hosts(const struct sl_program *program)
{
    return program->hosts || program->hostfile;
}

static sl_status place_program(struct layout *layout, struct sl_program *program)
{
    struct sl_plan *plan = layout->plan;
    sl_status status = SL_OK;
    if (program == plan->programs || names_hosts(program))
        status = take_hosts(layout, program);
    if (status != SL_OK)
        return status;
    if (plan->program_count == 1 && program->rank_count == 0)
        program->rank_count = layout->slot_count;
    int rank = plan->rank_count;
    status = add_ranks(plan, program);
    while (status == SL_OK && rank < plan->rank_count)
        status = place_rank(layout, rank++);
    plan->universe_size = SL_MAX(plan->universe_size, SL_MAX(layout->slot_count, plan->rank_count));
    return status;
}

static void list_ranks_of_hosts(struct sl_plan *plan)
{
    for (struct sl_planned_host *host = plan->hosts; host < plan->hosts + plan->host_count;
         host++) {
        host->ranks.numbers = sl_alloc_zeroed((size_t)host->ranks.count, sizeof(int));
        if (host->is_local)
            plan->here = host->ranks;
        host->ranks.count = 0;
    }
    for (int rank = 0; rank < plan->rank_count; rank++) {
        struct sl_ranks *ranks = &plan->hosts[plan->host_of[rank]].ranks;
        ranks->numbers[ranks->count++] = rank;
    }
}

sl_status sl_layout_over_hosts(struct sl_plan *plan)
{
    bool wanted = plan->ranks_per_host > 0 || is_to_fill_allocation(plan);
    for (int i = 0; i < plan->program_count; i++)
        wanted |= names_hosts(&plan->programs[i]);
    if (!wanted)
        return SL_OK;
    struct layout *layout = sl_alloc_zeroed(1, sizeof *layout);
    layout->plan = plan;
    plan->hosts = sl_alloc_zeroed(SL_MAX_RANKS, sizeof *plan->hosts);
    plan->host_of = sl_alloc_zeroed(SL_MAX_RANKS, sizeof *plan->host_of);
    sl_status status = SL_OK;
    for (int i = 0; i < plan->program_count && status == SL_OK; i++)
        status = place_program(layout, &plan->programs[i]);
    if (status == SL_OK)
        list_ranks_of_hosts(plan);
    tdestroy(layout->candidates, release_candidate);
    free(layout);
    return status;
}

sl_status sl_layout_here(struct sl_plan *plan)
{
    for (int i = 0; i < plan->program_count; i++) {
        sl_status status = add_ranks(plan, &plan->programs[i]);
        if (status != SL_OK)
            return status;
    }
    plan->here.numbers = sl_alloc_zeroed((size_t)plan->rank_count, sizeof(int));
    for (; plan->here.count < plan->rank_count; plan->here.count++)
        plan->here.numbers[plan->here.count] = plan->here.count;
    return SL_OK;
}

/* How many ranks from `first` on run on this host, before `end`. */
static int run_length(const int *host_of, int first, int end, int host)
{
    int rank = first;
    while (rank < end && host_of[rank] == host)
        rank++;
    return rank - first;
}

static void append_text(struct sl_buffer *buffer, char *text)
{
    sl_buffer_append(buffer, text, strlen(text));
    free(text);
}

/* A mapping starts again while ranks remain, so it need tell only of the first period. */
char *sl_layout_mapping(const struct sl_plan *plan)
{
    if (plan->host_count <= 1)
        return sl_format("(vector,(0,1,%d))", plan->rank_count);
    const int *host_of = plan->host_of;
    int period = 1;
    while (memcmp(host_of, host_of + period, (size_t)(plan->rank_count - period) * sizeof(int)) !=
           0)
        period++;
    struct sl_buffer blocks = {0};
    for (int rank = 0; rank < period;) {
        int first = host_of[rank], each = run_length(host_of, rank, period, first), hosts = 0;
        for (; run_length(host_of, rank, period, first + hosts) == each; hosts++)
            rank += each;
        append_text(&blocks, sl_format(",(%d,%d,%d)", first, hosts, each));
    }
    char *mapping = sl_format("(vector%.*s)", (int)blocks.length, blocks.bytes);
    sl_buffer_clear(&blocks);
    return mapping;
}

char *sl_name_ranks(const struct sl_ranks *ranks)
{
    enum { ENOUGH_BYTES = 60 };
    struct sl_buffer runs = {0};
    int next = 0;
    while (next < ranks->count && runs.length < ENOUGH_BYTES) {
        const char *comma = next > 0 ? "," : "";
        int first = ranks->numbers[next++], last = first;
        for (; next < ranks->count && ranks->numbers[next] == last + 1; next++)
            last++;
        append_text(&runs, first == last ? sl_format("%s %d", comma, first)
                                         : sl_format("%s %d to %d", comma, first, last));
    }
    if (next < ranks->count)
        append_text(&runs, sl_format(" and %d more", ranks->count - next));
    char *text = sl_format("rank%s%.*s", ranks->count > 1 ? "s" : "", (int)runs.length, runs.bytes);
    sl_buffer_clear(&runs);
    return text;
}
