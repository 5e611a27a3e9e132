#include "mpi/sparse/plan.h"

#include "base/memory.h"
#include "mpi/comm/comm.h"
#include "mpi/datatype/datatype.h"
#include "mpi/p2p/batch.h"

#include <stdlib.h>

enum { GIVEN, WANTED, KINDS };

static size_t *new_numbers(size_t count)
{
    return sl_alloc_zeroed(count, sizeof(size_t));
}

/* Of the indices that come twice or more, how many come more than k times, for k up to `most`. */
static size_t *count_rounds(const size_t *repeats, size_t count, size_t most)
{
    size_t *lengths = new_numbers(most + 1);
    for (size_t number = 0; number < count; number++)
        if (repeats[number] > 1)
            lengths[repeats[number] - 1]++;
    for (size_t round = most; round > 0; round--)
        lengths[round - 1] += lengths[round];
    return lengths;
}

/* Plans a stage's fold. Returns the place that then has each index's value, by number. */
static size_t *plan_fold(struct sl_stage *stage, const struct sl_index_set *given)
{
    size_t arrived = given->entry_count, most = 0, *repeats = new_numbers(given->count);
    for (size_t entry = 0; entry < arrived; entry++) {
        size_t so_far = ++repeats[given->number_of[entry]];
        most = SL_MAX(most, so_far);
    }
    size_t *lengths = count_rounds(repeats, given->count, most);

    size_t *place_of = new_numbers(given->count), *placed = new_numbers(most + 1);
    for (size_t number = 0; number < given->count; number++)
        if (repeats[number] > 1)
            place_of[number] = arrived + lengths[repeats[number]] + placed[repeats[number]]++;

    size_t *starts = new_numbers(most + 1);
    for (size_t round = 0; round < most; round++)
        starts[round + 1] = starts[round] + lengths[round];
    size_t *operands = new_numbers(starts[most]);
    for (size_t entry = 0; entry < arrived; entry++) {
        size_t number = given->number_of[entry];
        if (place_of[number] < arrived)
            place_of[number] = entry;
        else
            operands[starts[--repeats[number]] + place_of[number] - arrived] = entry;
    }
    stage->fold = (struct sl_fold){lengths[0], most > 1 ? most : 0, lengths,
                                   sl_gather_map_of(operands, starts[most], arrived)};
    free(operands);
    free(starts);
    free(placed);
    free(repeats);
    return place_of;
}

/* Plans a stage that gives each entry of the wanted list the value at its index's place. */
static void plan_answers(struct sl_stage *stage, const struct sl_index_set *wanted,
                         const size_t *place_of)
{
    size_t *places = new_numbers(wanted->entry_count);
    for (size_t entry = 0; entry < wanted->entry_count; entry++)
        places[entry] = place_of[wanted->number_of[entry]];
    stage->map = sl_gather_map_of(places, wanted->entry_count, sl_stage_identity_place(stage));
    free(places);
}

static struct sl_parts empty_parts(const struct sl_layer *layer, int count)
{
    struct sl_parts parts = {.count = count,
                             .each = sl_alloc_zeroed((size_t)count, sizeof *parts.each)};
    for (int i = 0; i < count; i++)
        parts.each[i].rank = layer->members[i];
    return parts;
}

static void lay_back_to_back(struct sl_parts *parts)
{
    for (int i = 0; i < parts->count; i++) {
        parts->each[i].start = parts->value_count;
        parts->value_count += parts->each[i].count;
    }
}

/* A set's indices, sorted by holder. */
struct shares {
    struct sl_parts parts;
    int64_t *indices;
    size_t *position_of; /* By number. */
};

static struct shares share_out(const struct sl_index_set *set, const struct sl_layer *layer)
{
    struct shares shares = {empty_parts(layer, layer->holder_count),
                            sl_resize(NULL, set->count, sizeof *shares.indices),
                            new_numbers(set->count)};
    int *holder_of = sl_resize(NULL, set->count, sizeof *holder_of);
    for (size_t number = 0; number < set->count; number++) {
        holder_of[number] = sl_layer_holder(layer, sl_index_hash(set->indices[number]));
        shares.position_of[number] = shares.parts.each[holder_of[number]].count++;
    }
    lay_back_to_back(&shares.parts);
    for (size_t number = 0; number < set->count; number++) {
        shares.position_of[number] += shares.parts.each[holder_of[number]].start;
        shares.indices[shares.position_of[number]] = set->indices[number];
    }
    free(holder_of);
    return shares;
}

/* Tells each holder the lengths of its two parts, and learns those of the parts that will come. */
static void exchange_counts(const struct sl_layer *layer, const struct shares own[KINDS],
                            struct sl_parts theirs[KINDS], struct sl_sparse_team *team)
{
    size_t(*told)[KINDS] = sl_resize(NULL, (size_t)layer->holder_count, sizeof *told);
    size_t(*heard)[KINDS] = sl_alloc_zeroed((size_t)layer->source_count, sizeof *heard);
    struct sl_batch batch = {0};
    for (int i = 0; i < layer->source_count; i++)
        sl_sparse_team_receive(team, &batch, heard[i], sizeof *heard, layer->members[i]);
    for (int i = 0; i < layer->holder_count; i++) {
        for (int kind = 0; kind < KINDS; kind++)
            told[i][kind] = own[kind].parts.each[i].count;
        sl_sparse_team_send(team, &batch, told[i], sizeof *told, layer->members[i]);
    }
    sl_sparse_team_wait(team, &batch);
    for (int kind = 0; kind < KINDS; kind++) {
        theirs[kind] = empty_parts(layer, layer->source_count);
        for (int i = 0; i < layer->source_count; i++)
            theirs[kind].each[i].count = team->failure == SL_OK ? heard[i][kind] : 0;
        lay_back_to_back(&theirs[kind]);
    }
    free(told);
    free(heard);
}

/* Starts the transfers of one kind of indices. Returns the list that they fill. */
static int64_t *exchange_indices(struct sl_batch *batch, const struct shares *own,
                                 const struct sl_parts *theirs, struct sl_sparse_team *team)
{
    int64_t *list = sl_alloc_zeroed(theirs->value_count, sizeof *list);
    for (int i = 0; i < theirs->count; i++) {
        struct sl_part part = theirs->each[i];
        if (part.count > 0)
            sl_sparse_team_receive(team, batch, list + part.start, part.count * sizeof *list,
                                   part.rank);
    }
    for (int i = 0; i < own->parts.count; i++) {
        struct sl_part part = own->parts.each[i];
        if (part.count > 0)
            sl_sparse_team_send(team, batch, own->indices + part.start, part.count * sizeof *list,
                                part.rank);
    }
    return list;
}

/* Plans the stage that sends values down into a layer, and the one that gets the layer's answers.
 * The sets become those of the indices that the layer brings to this rank. */
static void plan_layer(struct sl_stage *down, struct sl_stage *up, const struct sl_layer *layer,
                       struct sl_index_set sets[KINDS], struct sl_sparse_team *team)
{
    struct shares own[KINDS] = {share_out(&sets[GIVEN], layer), share_out(&sets[WANTED], layer)};
    struct sl_parts theirs[KINDS];
    exchange_counts(layer, own, theirs, team);
    struct sl_batch batch = {0};
    int64_t *lists[KINDS];
    for (int kind = 0; kind < KINDS; kind++)
        lists[kind] = exchange_indices(&batch, &own[kind], &theirs[kind], team);
    down->out = own[GIVEN].parts;
    down[1].in = theirs[GIVEN];
    up[-1].out = theirs[WANTED];
    up->in = own[WANTED].parts;

    size_t *place_of = plan_fold(down, &sets[GIVEN]), *places = new_numbers(sets[GIVEN].count);
    for (size_t number = 0; number < sets[GIVEN].count; number++)
        places[own[GIVEN].position_of[number]] = place_of[number];
    down->map = sl_gather_map_of(places, sets[GIVEN].count, sl_stage_identity_place(down));
    free(places);
    free(place_of);
    plan_answers(up, &sets[WANTED], own[WANTED].position_of);

    sl_sparse_team_wait(team, &batch);
    for (int kind = 0; kind < KINDS; kind++) {
        free(own[kind].indices);
        free(own[kind].position_of);
        sl_index_set_free(&sets[kind]);
        sets[kind] = sl_index_set_of(lists[kind], theirs[kind].value_count);
        free(lists[kind]);
    }
}

static void plan_bottom(struct sl_stage *stage, const struct sl_index_set *given,
                        const struct sl_index_set *wanted)
{
    size_t *given_at = plan_fold(stage, given), *wanted_at = new_numbers(wanted->count);
    for (size_t number = 0; number < wanted->count; number++) {
        size_t found = sl_index_set_find(given, wanted->indices[number]);
        wanted_at[number] = found < given->count ? given_at[found] : sl_stage_identity_place(stage);
    }
    plan_answers(stage, wanted, wanted_at);
    free(wanted_at);
    free(given_at);
}

struct sl_sparse_plan sl_sparse_plan_make(struct sl_index_set given, struct sl_index_set wanted,
                                          const struct sl_shape *shape, struct sl_sparse_team *team)
{
    int last = 2 * shape->layer_count;
    struct sl_stage *stages = sl_alloc_zeroed((size_t)last + 1, sizeof *stages);
    stages[0].in.value_count = given.entry_count;
    stages[last].out.value_count = wanted.entry_count;
    struct sl_index_set sets[KINDS] = {given, wanted};
    for (int depth = 0; depth < shape->layer_count; depth++) {
        struct sl_layer layer = sl_shape_layer(shape, depth, team->rank, team->size);
        plan_layer(&stages[depth], &stages[last - depth], &layer, sets, team);
        free(layer.members);
    }
    plan_bottom(&stages[shape->layer_count], &sets[GIVEN], &sets[WANTED]);
    sl_index_set_free(&sets[GIVEN]);
    sl_index_set_free(&sets[WANTED]);
    return (struct sl_sparse_plan){last + 1, stages};
}

void sl_sparse_plan_free(struct sl_sparse_plan *plan)
{
    for (int i = 0; i < plan->stage_count; i++) {
        struct sl_stage *stage = &plan->stages[i];
        free(stage->in.each);
        free(stage->fold.round_lengths);
        free(stage->fold.operands.places);
        free(stage->map.places);
        free(stage->out.each);
    }
    free(plan->stages);
}
