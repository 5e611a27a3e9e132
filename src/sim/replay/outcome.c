/* How a replay has ended: each job's figures, or who is stuck. */
#include "mpi/coll/choice/catalogue.h"
#include "report/json_text.h"
#include "sim/replay/player.h"

#include <inttypes.h>
#include <string.h>

enum { NAMED_RANKS = 2 };

/* Its last operation that has begun and not ended, from 1: an earlier one may only be posted. */
static int64_t find_stuck_op(const struct sim_player *player, int rank)
{
    struct sim_span ops = player->choices.trace->rank_ops[rank];
    for (uint32_t op = ops.first + ops.count; op-- > ops.first;)
        if (player->needs[op] == 0)
            return (int64_t)op + 1;
    return 0;
}

static const struct sim_job *job_of(const struct sim_trace *trace, int rank)
{
    const struct sim_job *job = trace->jobs.items;
    while (rank >= job->first_rank + job->rank_count)
        job++;
    return job;
}

static void print_number(FILE *file, const char *noun, int number, int first)
{
    if (number == SIM_ANY)
        fprintf(file, "any %s", noun);
    else
        fprintf(file, "%s %d", noun, number - first);
}

static void print_stuck_rank(FILE *file, const struct sim_trace *trace, int rank,
                             const struct sim_op *op)
{
    const struct sim_job *job = job_of(trace, rank);
    print_number(file, "rank", rank, job->first_rank);
    if (trace->jobs.count > 1)
        fprintf(file, " of job %d", (int)(job - trace->jobs.items) + 1);
    fprintf(file, ", at %s %" PRIu32 ", ", job->origin, op->origin);
    if (op->kind == SIM_COLLECTIVE) {
        fprintf(file, "is in %s", sl_collective_names[trace->parts.items[op->part].collective]);
    } else if (op->kind == SIM_SEND || op->kind == SIM_RECEIVE) {
        if (op->kind == SIM_SEND)
            fprintf(file, "sends %" PRId64 " bytes to ", op->bytes);
        else
            fputs("receives from ", file);
        print_number(file, "rank", op->peer, job->first_rank);
        fputs(" with ", file);
        print_number(file, "tag", op->tag, 0);
    } else {
        fputs(op->kind == SIM_ACCESS ? "awaits an access" : "computes for too long", file);
    }
}

static const struct sim_op *find_unended_receive(const struct sim_trace *trace, int rank)
{
    struct sim_span ops = trace->rank_ops[rank];
    for (size_t i = 0; i < trace->unended_receives.count; i++) {
        uint32_t op = trace->unended_receives.items[i];
        if (op >= ops.first && op < ops.first + ops.count)
            return &trace->ops.items[op];
    }
    return NULL;
}

static void print_cause(FILE *file, const struct sim_player *player)
{
    const struct sim_trace *trace = player->choices.trace;
    bool has_offer = false;
    for (int rank = 0; rank < trace->rank_count; rank++) {
        int64_t stuck_op = player->counts[rank].stuck_op;
        const struct sim_op *op = stuck_op ? &trace->ops.items[stuck_op - 1] : NULL;
        if (!op || op->kind != SIM_SEND)
            continue;
        const struct sim_op *receive = find_unended_receive(trace, op->peer);
        if (receive) {
            fprintf(file,
                    "; the trace lacks what rank %d got by the freed or unfinished receive of call "
                    "%" PRIu32,
                    op->peer - job_of(trace, rank)->first_rank, receive->origin);
            return;
        }
        has_offer |= op->mode == SIM_STANDARD;
    }
    if (has_offer)
        fputs("; a higher --eager buffers such sends", file);
}

static sl_status fail_as_stuck(const struct sim_player *player, int stuck_count)
{
    const struct sim_trace *trace = player->choices.trace;
    char *text = NULL;
    size_t length = 0;
    FILE *file = open_memstream(&text, &length);
    if (!file)
        sl_die_for_memory(0);
    for (int rank = 0, named = 0; rank < trace->rank_count && named < NAMED_RANKS; rank++) {
        if (!player->counts[rank].stuck_op)
            continue;
        fputs(named++ ? "; " : ": ", file);
        print_stuck_rank(file, trace, rank, &trace->ops.items[player->counts[rank].stuck_op - 1]);
    }
    print_cause(file, player);
    fclose(file);
    sl_status status =
        sl_fail(SL_ERR_OTHER, "%d of %d ranks never end%s", stuck_count, trace->rank_count, text);
    free(text);
    return status;
}

sl_status sim_player_finish(struct sim_workload *workload, struct sim_network *network)
{
    struct sim_player *player = (struct sim_player *)workload;
    int rank_count = player->choices.trace->rank_count, stuck_count = 0;
    for (int rank = 0; rank < rank_count; rank++)
        if (player->is_played[rank])
            player->counts[rank].stuck_op = find_stuck_op(player, rank);
    sim_sum(network, (int64_t *)player->counts,
            (size_t)rank_count * sizeof *player->counts / sizeof(int64_t));
    for (int rank = 0; rank < rank_count; rank++)
        stuck_count += player->counts[rank].stuck_op != 0;
    return stuck_count ? fail_as_stuck(player, stuck_count) : SL_OK;
}

static json_t *figures_of(const struct sim_player *player, const struct sim_job *job,
                          int64_t *end_ps)
{
    struct sim_rank_counts all = {0};
    for (int rank = job->first_rank; rank < job->first_rank + job->rank_count; rank++) {
        const struct sim_rank_counts *counts = &player->counts[rank];
        all.end_ps = SL_MAX(all.end_ps, counts->end_ps);
        all.computing_ps = SL_MAX(all.computing_ps, counts->computing_ps);
        all.messages += counts->messages;
        all.bytes += counts->bytes;
    }
    *end_ps = SL_MAX(*end_ps, all.end_ps);
    return json_pack("{s:i, s:f, s:f, s:o, s:I, s:I, s:o}", "ranks", job->rank_count, "run_time_ns",
                     (double)all.end_ps / SIM_NS, "computing_ns", (double)all.computing_ps / SIM_NS,
                     "recorded_ns",
                     job->recorded_ps ? json_real((double)job->recorded_ps / SIM_NS) : json_null(),
                     "messages", (json_int_t)all.messages, "bytes", (json_int_t)all.bytes, "trace",
                     sl_json_text(job->path, strlen(job->path)));
}

void sim_player_report(const struct sim_workload *workload, json_t *figures)
{
    const struct sim_player *player = (const struct sim_player *)workload;
    const struct sim_trace *trace = player->choices.trace;
    json_t *jobs = json_array();
    int64_t end_ps = 0;
    for (size_t i = 0; i < trace->jobs.count; i++)
        json_array_append_new(jobs, figures_of(player, &trace->jobs.items[i], &end_ps));
    json_object_set_new(figures, "run_time_ns", json_real((double)end_ps / SIM_NS));
    json_object_set_new(figures, "jobs", jobs);
}
