#include "mpi/sparse/shortcut.h"

#include "base/memory.h"
#include "mpi/comm/comm.h"
#include "mpi/datatype/datatype.h"
#include "transport/host.h"

#include <stdlib.h>
#include <string.h>

enum { LEAST_BYTES = 256 };

/* Both ends of a part come to the same answer. */
static bool deserves_shortcut(const struct sl_sparse_exchange *exchange, struct sl_part part,
                              struct sl_part reverse)
{
    return part.rank != exchange->team->rank && reverse.count > 0 &&
           part.count * exchange->folder.value_bytes >= LEAST_BYTES;
}

/* The parts that go the other way through the same layer. */
static const struct sl_stage *mirror_of(const struct sl_sparse_exchange *exchange, int number)
{
    return &exchange->plan->stages[exchange->plan->stage_count - 1 - number];
}

/* Where a peer finds the part, after the station's array has moved into a region if need be. */
static int64_t place_for(struct sl_sparse_exchange *exchange, int number, struct sl_part part)
{
    struct sl_station *station = &exchange->stations[number];
    size_t bytes = exchange->folder.value_bytes;
    if (!station->region) {
        size_t identity_at = sl_stage_identity_place(&exchange->plan->stages[number]) * bytes;
        station->region = sl_region_create(identity_at + bytes, 1);
        if (!station->region)
            return SL_NO_PLACE;
        memcpy(sl_region_start(station->region) + identity_at, station->values + identity_at,
               bytes);
        free(station->values);
        station->values = sl_region_start(station->region);
    }
    return sl_place_of(station->values + part.start * bytes, part.count * bytes);
}

static void map_landing(struct sl_shortcut *landing, int64_t place, size_t bytes)
{
    if (place != SL_NO_PLACE && (landing->region = sl_region_map(place, bytes, 1)))
        landing->start = sl_region_start(landing->region) + (place - landing->region->place);
}

/* For the parts that go from this stage to the next. */
static void open_step(struct sl_sparse_exchange *exchange, int number)
{
    const struct sl_parts *out = &exchange->plan->stages[number].out;
    const struct sl_parts *in = &exchange->plan->stages[number + 1].in;
    struct sl_sparse_team *team = exchange->team;
    int64_t *theirs = sl_resize(NULL, (size_t)out->count, sizeof *theirs);
    int64_t *own = sl_resize(NULL, (size_t)in->count, sizeof *own);
    struct sl_batch batch = {0};
    for (int i = 0; i < out->count; i++) {
        theirs[i] = SL_NO_PLACE;
        if (deserves_shortcut(exchange, out->each[i], mirror_of(exchange, number)->in.each[i]))
            sl_sparse_team_receive(team, &batch, &theirs[i], sizeof *theirs, out->each[i].rank);
    }
    for (int i = 0; i < in->count; i++) {
        struct sl_part part = in->each[i];
        if (!deserves_shortcut(exchange, part, mirror_of(exchange, number + 1)->out.each[i]))
            continue;
        own[i] = sl_talks_by_shared_memory(sl_group_peer(team->comm->group, part.rank))
                     ? place_for(exchange, number + 1, part)
                     : SL_NO_PLACE;
        sl_sparse_team_send(team, &batch, &own[i], sizeof *own, part.rank);
    }
    sl_sparse_team_wait(team, &batch);
    for (int i = 0; i < out->count && team->failure == SL_OK; i++)
        map_landing(&exchange->stations[number].landings[i], theirs[i],
                    out->each[i].count * exchange->folder.value_bytes);
    free(theirs);
    free(own);
}

void sl_shortcuts_open(struct sl_sparse_exchange *exchange)
{
    if (exchange->team->replica_count > 1)
        return;
    for (int number = 0; number < exchange->plan->stage_count - 1; number++)
        open_step(exchange, number);
}
