#include "mpi/sparse/census.h"

#include "base/settings.h"
#include "mpi/coll/coll.h"
#include "mpi/construct/hints.h"
#include "mpi/datatype/datatype.h"
#include "mpi/error/failure.h"
#include "mpi/op/op.h"
#include "transport/transport.h"

#include <string.h>

enum { SKETCH_BUCKETS = 32 };

/* Counts the distinct indices of all ranks, to about a fifth: the more hashes fall in a bucket,
 * the closer the highest of them comes to the top. */
struct sketch {
    int64_t most_of_one;
    int64_t highest[SKETCH_BUCKETS];
};

/* Shows whether a number is the same on all ranks. */
struct range {
    int64_t most, minus_least;
};

/* All of it is numbers, of which the ranks find the maxima. */
struct census {
    int64_t refuser; /* The size less the lowest rank that refuses, or zero. */
    struct range value_bytes, op, basic_type, degrees;
    int64_t has_network, is_crowded, is_reproducible;
    struct sketch given, wanted;
};

enum { CENSUS_NUMBERS = sizeof(struct census) / sizeof(int64_t) };

static struct sketch sketch_of(const struct sl_index_set *set)
{
    struct sketch sketch = {.most_of_one = (int64_t)set->count};
    for (size_t i = 0; i < set->count; i++) {
        uint64_t hash = sl_index_hash(set->indices[i]);
        int64_t *highest = &sketch.highest[hash % SKETCH_BUCKETS];
        *highest = SL_MAX(*highest, (int64_t)(hash >> 32));
    }
    return sketch;
}

static struct sl_density density_of(const struct sketch *sketch)
{
    static const int64_t top = INT64_C(1) << 32;
    int64_t gaps = 0;
    for (int i = 0; i < SKETCH_BUCKETS; i++)
        gaps += top - sketch->highest[i];
    return (struct sl_density){sketch->most_of_one,
                               top * SKETCH_BUCKETS * (SKETCH_BUCKETS - 1) / gaps};
}

static struct range range_of(int64_t number)
{
    return (struct range){number, -number};
}

static bool differs(struct range range)
{
    return range.most != -range.minus_least;
}

static int64_t digest_of(const struct sl_shape *shape)
{
    int64_t digest = 0;
    for (int depth = 0; depth < shape->layer_count; depth++)
        digest = (int64_t)(sl_index_hash(digest ^ shape->degrees[depth]) >> 1);
    return digest;
}

static uint64_t fold_in(uint64_t digest, const int64_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        digest = sl_index_hash((int64_t)digest ^ numbers[i]);
    return sl_index_hash((int64_t)(digest ^ count));
}

static uint64_t digest_of_indices(const struct sl_index_set *given,
                                  const struct sl_index_set *wanted)
{
    return fold_in(fold_in(0, given->indices, given->count), wanted->indices, wanted->count);
}

/* By dissemination, which suits maxima. Replicas must pass on the same, so they compare first. */
static sl_status pool_replicated(struct census *census, uint64_t digest,
                                 struct sl_sparse_team *team)
{
    int64_t own[CENSUS_NUMBERS], theirs[CENSUS_NUMBERS];
    memcpy(own, census, sizeof own);
    if (!sl_sparse_team_replicas_agree(team, fold_in(digest, own, CENSUS_NUMBERS))) {
        *census = (struct census){.refuser = team->size - team->rank};
        memcpy(own, census, sizeof own);
    }
    for (int distance = 1; distance < team->size && team->failure == SL_OK; distance *= 2) {
        struct sl_batch batch = {0};
        sl_sparse_team_receive(team, &batch, theirs, sizeof theirs,
                               (team->rank + team->size - distance) % team->size);
        sl_sparse_team_send(team, &batch, own, sizeof own, (team->rank + distance) % team->size);
        sl_sparse_team_wait(team, &batch);
        for (size_t i = 0; i < CENSUS_NUMBERS && team->failure == SL_OK; i++)
            own[i] = SL_MAX(own[i], theirs[i]);
    }
    memcpy(census, own, sizeof own);
    if (team->failure != SL_OK || census->refuser == 0)
        return sl_sparse_team_status(team);
    return sl_fail(SL_ERR_NOT_SAME,
                   "the replicas of rank %d differ in their arguments, or give bad ones",
                   team->size - (int)census->refuser);
}

/* If any rank refuses, `refusal` goes from the lowest that does to all the others. */
static sl_status pool(struct census *census, struct sl_failure *refusal, struct sl_comm *comm)
{
    sl_status status =
        sl_allreduce(SL_IN_PLACE, census, CENSUS_NUMBERS, &sl_predefined_datatypes[SL_TYPE_INT64_T],
                     &sl_predefined_ops[SL_OP_MAX], comm);
    if (status != SL_OK || census->refuser == 0)
        return status;
    int refuser = comm->size - (int)census->refuser;
    status = sl_bcast(refusal, sizeof *refusal, SL_BYTE, refuser, comm);
    return status != SL_OK ? status
                           : sl_fail(refusal->status, "on rank %d, %s", refuser, refusal->text);
}

static sl_status require_agreement(const struct census *census)
{
    if (differs(census->op))
        return sl_fail(SL_ERR_OP, "the ranks give different operations");
    if (differs(census->value_bytes) || differs(census->basic_type))
        return sl_fail(SL_ERR_TYPE, "the ranks give datatypes that do not match");
    if (differs(census->degrees))
        return sl_fail(SL_ERR_NOT_SAME, "the ranks give different values of " SL_DEGREES_KEY);
    return SL_OK;
}

sl_status sl_census_take(const struct sl_index_set *given, const struct sl_index_set *wanted,
                         const struct sl_datatype *type, const struct sl_op *op,
                         struct sl_sparse_team *team, struct sl_shape *shape)
{
    bool is_replicated = team->replica_count > 1;
    bool is_predefined = sl_object_is_predefined(&op->object);
    struct census census = {.value_bytes = range_of(type->size),
                            .op = range_of(is_predefined ? op->object.index : SL_PREDEFINED_OPS),
                            .basic_type = range_of(is_predefined && type->size ? type->basic : 0),
                            .degrees = range_of(digest_of(shape)),
                            .has_network = sl_job_has_network(),
                            .is_crowded =
                                is_replicated ? sl_job_is_crowded() : sl_host_is_crowded(),
                            .is_reproducible = sl_settings.reproducible,
                            .given = sketch_of(given),
                            .wanted = sketch_of(wanted)};
    sl_status status = is_replicated
                           ? pool_replicated(&census, digest_of_indices(given, wanted), team)
                           : pool(&census, &(struct sl_failure){0}, team->comm);
    if (status == SL_OK)
        status = require_agreement(&census);
    if (status != SL_OK)
        return status;

    struct sl_load load = {density_of(&census.given), density_of(&census.wanted), type->size,
                           census.has_network, census.is_crowded};
    if (census.is_reproducible)
        *shape = sl_shape_for_size(team->size);
    else if (shape->layer_count == 0)
        *shape = sl_shape_for_load(&load, team->size);
    return SL_OK;
}

sl_status sl_census_refuse_in(sl_status failure, struct sl_sparse_team *team)
{
    struct sl_failure own = sl_failure_of(failure), lowest = own;
    struct census census = {.refuser = team->size - team->rank};
    if (team->replica_count > 1)
        pool_replicated(&census, 0, team);
    else
        pool(&census, &lowest, team->comm);
    return sl_failure_recall(&own);
}

sl_status sl_census_refuse(sl_status failure, struct sl_comm *comm)
{
    struct sl_sparse_team team;
    sl_status status = sl_sparse_team_open(&team, comm, NULL);
    status = sl_census_refuse_in(status == SL_OK ? failure : status, &team);
    sl_sparse_team_close(&team);
    return status;
}
