#include "mpi/sparse/exchange.h"

#include "base/memory.h"
#include "base/traffic.h"
#include "mpi/comm/comm.h"
#include "mpi/datatype/datatype.h"
#include "mpi/op/identity.h"

#include <stdlib.h>
#include <string.h>

static char *new_values(const struct sl_sparse_exchange *exchange, size_t count)
{
    return sl_resize(NULL, count, SL_MAX(exchange->folder.value_bytes, 1));
}

static struct sl_station new_station(const struct sl_sparse_exchange *exchange,
                                     const struct sl_stage *stage)
{
    size_t identity_place = sl_stage_identity_place(stage), bytes = exchange->folder.value_bytes;
    char *values = new_values(exchange, identity_place + 1);
    if (sl_object_is_predefined(&exchange->user.op->object))
        sl_op_identity(exchange->user.op, exchange->user.type, values + identity_place * bytes);
    else
        memset(values + identity_place * bytes, 0, bytes);
    return (struct sl_station){
        .values = values,
        .arrivals.then = exchange->departures.then,
        .landings = sl_alloc_zeroed((size_t)stage->out.count, sizeof(struct sl_shortcut))};
}

static void free_station(struct sl_station *station, const struct sl_stage *stage)
{
    for (int i = 0; i < stage->out.count; i++)
        sl_region_close(station->landings[i].region);
    free(station->landings);
    if (station->region)
        sl_region_close(station->region);
    else
        free(station->values);
}

struct sl_sparse_exchange *sl_sparse_exchange_new(const struct sl_sparse_plan *plan,
                                                  struct sl_sparse_values values,
                                                  struct sl_sparse_team *team,
                                                  struct sl_chore *then)
{
    struct sl_sparse_exchange *exchange =
        sl_alloc(sizeof *exchange + (size_t)plan->stage_count * sizeof *exchange->stations);
    *exchange = (struct sl_sparse_exchange){.plan = plan,
                                            .user = values,
                                            .folder = sl_folder_new(values.type, values.op),
                                            .team = team,
                                            .departures.then = then};
    size_t most_leaving = 0;
    for (int i = 0; i < plan->stage_count; i++) {
        exchange->stations[i] = new_station(exchange, &plan->stages[i]);
        if (plan->stages[i].out.count > 0)
            most_leaving = SL_MAX(most_leaving, plan->stages[i].out.value_count);
    }
    exchange->outbox = new_values(exchange, most_leaving);
    return exchange;
}

void sl_sparse_exchange_free(struct sl_sparse_exchange *exchange)
{
    for (int i = 0; i < exchange->plan->stage_count; i++)
        free_station(&exchange->stations[i], &exchange->plan->stages[i]);
    free(exchange->outbox);
    sl_folder_free(&exchange->folder);
    free(exchange);
}

/* All receives are posted now, so that a part from a rank that is ahead lands in its place. Parts
 * from one rank match in the order of the stages, so one tag serves them all. */
void sl_sparse_exchange_begin(struct sl_sparse_exchange *exchange)
{
    size_t bytes = exchange->folder.value_bytes;
    exchange->next_stage = bytes > 0 ? 0 : exchange->plan->stage_count;
    for (int i = exchange->next_stage; i < exchange->plan->stage_count; i++) {
        const struct sl_parts *in = &exchange->plan->stages[i].in;
        struct sl_station *station = &exchange->stations[i];
        for (int source = 0; source < in->count; source++) {
            struct sl_part part = in->each[source];
            if (part.count > 0 && part.rank != exchange->team->rank)
                sl_sparse_team_receive(exchange->team, &station->arrivals,
                                       station->values + part.start * bytes, part.count * bytes,
                                       part.rank);
        }
    }
}

/* Returns the array in which the stage's map has its places. */
static const char *take_in(struct sl_sparse_exchange *exchange, int number)
{
    const struct sl_stage *stage = &exchange->plan->stages[number];
    const struct sl_datatype *type = exchange->user.type;
    char *values = exchange->stations[number].values;
    if (number == 0 && stage->in.value_count > 0) {
        if (type->dense && stage->fold.total_count == 0 && exchange->plan->stage_count > 1)
            return sl_displace(exchange->user.send_buffer, type->true_lb);
        sl_datatype_pack(type, exchange->user.send_buffer, 0, values,
                         (sl_count)stage->in.value_count * type->size);
    }
    sl_fold_stage(&exchange->folder, stage, values);
    return values;
}

/* Where this rank's part for itself goes. */
static char *own_landing(const struct sl_sparse_exchange *exchange, int number)
{
    const struct sl_part *part = exchange->plan->stages[number + 1].in.each;
    while (part->rank != exchange->team->rank)
        part++;
    return exchange->stations[number + 1].values + part->start * exchange->folder.value_bytes;
}

static void gather_parts(const struct sl_sparse_exchange *exchange, int number, const char *values)
{
    const struct sl_stage *stage = &exchange->plan->stages[number];
    size_t bytes = exchange->folder.value_bytes;
    for (int i = 0; i < stage->out.count; i++) {
        struct sl_part part = stage->out.each[i];
        char *to = part.rank == exchange->team->rank ? own_landing(exchange, number)
                                                     : exchange->stations[number].landings[i].start;
        sl_gather_values(&stage->map, part.start, part.count, bytes, values,
                         to ? to : exchange->outbox + part.start * bytes);
    }
}

/* Each rank starts with the member after itself, so that no receiver gets all the first parts. */
static void send_parts(struct sl_sparse_exchange *exchange, int number)
{
    const struct sl_parts *out = &exchange->plan->stages[number].out;
    size_t bytes = exchange->folder.value_bytes;
    int first = 0;
    while (first < out->count && out->each[first].rank <= exchange->team->rank)
        first++;
    for (int turn = 0; turn < out->count; turn++) {
        int i = (first + turn) % out->count;
        struct sl_part part = out->each[i];
        bool has_landed = exchange->stations[number].landings[i].start;
        if (has_landed)
            sl_traffic_count_direct(sl_group_peer(exchange->team->comm->group, part.rank),
                                    part.count * bytes);
        if (part.count > 0 && part.rank != exchange->team->rank)
            sl_sparse_team_send(exchange->team, &exchange->departures,
                                exchange->outbox + part.start * bytes,
                                has_landed ? 0 : part.count * bytes, part.rank);
    }
}

static void store_results(const struct sl_sparse_exchange *exchange, const struct sl_stage *stage,
                          const char *values, size_t first, size_t end)
{
    const struct sl_folder *folder = &exchange->folder;
    const struct sl_datatype *type = folder->type;
    if (type->dense) {
        sl_gather_values(&stage->map, first, end - first, folder->value_bytes, values,
                         sl_displace(exchange->user.receive_buffer,
                                     type->true_lb + (sl_count)first * type->size));
        return;
    }
    for (; first < end; first += folder->chunk_count) {
        size_t count = SL_MIN(end - first, folder->chunk_count);
        sl_gather_values(&stage->map, first, count, folder->value_bytes, values, folder->chunk);
        sl_datatype_unpack(type, exchange->user.receive_buffer, (sl_count)first * type->size,
                           folder->chunk, (sl_count)count * type->size);
    }
}

static void deliver(const struct sl_sparse_exchange *exchange, const struct sl_stage *stage,
                    const char *values)
{
    const uint8_t *is_given = exchange->user.is_given;
    size_t count = stage->out.value_count;
    for (size_t first = 0, end; first < count; first = end + 1) {
        const uint8_t *gap = is_given ? memchr(is_given + first, 0, count - first) : NULL;
        end = gap ? (size_t)(gap - is_given) : count;
        store_results(exchange, stage, values, first, end);
    }
}

const struct sl_batch *sl_sparse_exchange_advance(struct sl_sparse_exchange *exchange)
{
    int last = exchange->plan->stage_count - 1;
    for (; exchange->next_stage <= last; exchange->next_stage++) {
        int number = exchange->next_stage;
        if (exchange->stations[number].arrivals.pending > 0)
            return &exchange->stations[number].arrivals;
        if (exchange->departures.pending > 0)
            return &exchange->departures;
        sl_sparse_team_settle(exchange->team, &exchange->stations[number].arrivals);
        sl_sparse_team_settle(exchange->team, &exchange->departures);
        /* A shortcut would write over what its receiver may still be reading. */
        if (exchange->team->failure != SL_OK)
            continue;
        const char *values = take_in(exchange, number);
        if (number == last) {
            deliver(exchange, &exchange->plan->stages[last], values);
        } else {
            gather_parts(exchange, number, values);
            send_parts(exchange, number);
        }
    }
    return NULL;
}
