/* The members tell each other where they are. Each then takes as its color the lowest rank that is
 * in the same place. */
#include "mpi/construct/split_type.h"

#include "base/memory.h"
#include "base/text.h"
#include "mpi/coll/coll.h"
#include "mpi/comm/comm.h"
#include "mpi/comm/session.h"
#include "mpi/construct/create.h"
#include "mpi/construct/hardware.h"
#include "mpi/datatype/datatype.h"
#include "transport/shm/region.h"

#include <stdlib.h>

static const char resource_key[] = "mpi_hw_resource_type", set_key[] = "mpi_pset_name";

typedef int place[SL_RESOURCE_COUNT];

/* With whom this rank wants to be. It claims an instance only of what it may be split by. */
struct wish {
    struct sl_location location;
    enum sl_hardware_resource resource;
    struct sl_group *process_set; /* If set, it stands in for the host. */
};

static sl_status wish_for_resource(const char *name, struct wish *wish)
{
    static const char *const shared_memory[] = {"mpi_shared_memory", NULL};
    if (sl_find_word(name, shared_memory) < 0 && !sl_parse_resource(name, &wish->resource))
        return SL_OK;
    struct sl_location location = {0};
    sl_status status = wish->resource == SL_MACHINE ? SL_OK : sl_locate(&location);
    if (status == SL_OK)
        wish->location.instances[wish->resource] = location.instances[wish->resource];
    return status;
}

/* Only a session knows process sets. */
static void wish_for_set(const struct sl_comm *comm, const char *name, struct wish *wish)
{
    const struct sl_session *session = sl_session_of(comm);
    if (session && sl_group_from_session_pset(session, name, &wish->process_set) == SL_OK)
        wish->location.instances[SL_MACHINE] = 0;
}

static sl_status make_wish(const struct sl_comm *comm, enum sl_split_type type,
                           const struct sl_info *info, struct wish *wish)
{
    *wish = (struct wish){.resource = SL_MACHINE};
    for (enum sl_hardware_resource resource = 0; resource < SL_RESOURCE_COUNT; resource++)
        wish->location.instances[resource] = SL_NO_INSTANCE;
    if (type == SL_SPLIT_SHARED)
        wish->location.instances[SL_MACHINE] = 0;
    if (type == SL_SPLIT_SHARED || type == SL_SPLIT_NOWHERE)
        return SL_OK;
    if (type == SL_SPLIT_HW_UNGUIDED)
        return sl_locate(&wish->location);

    const char *resource = sl_info_find(info, resource_key);
    const char *set = type == SL_SPLIT_RESOURCE_GUIDED ? sl_info_find(info, set_key) : NULL;
    if (resource && set)
        return sl_fail(SL_ERR_INFO, "info has both %s and %s", resource_key, set_key);
    if (set)
        wish_for_set(comm, set, wish);
    return resource ? wish_for_resource(resource, wish) : SL_OK;
}

static bool is_with(const struct wish *wish, enum sl_hardware_resource resource, const place other,
                    int peer)
{
    if (other[resource] != wish->location.instances[resource])
        return false;
    return wish->process_set ? sl_group_find(wish->process_set, peer) != SL_UNDEFINED
                             : sl_regions_reach(peer);
}

/* The first rank that is with this one, or the first that is not. SL_UNDEFINED if there is none. */
static int first_rank(bool with, const struct wish *wish, enum sl_hardware_resource resource,
                      place *places, const struct sl_group *group)
{
    for (int rank = 0; rank < group->size; rank++)
        if (is_with(wish, resource, places[rank], sl_group_peer(group, rank)) == with)
            return rank;
    return SL_UNDEFINED;
}

/* Picks the largest resource that parts the members, as each of them does. False if none can. */
static bool choose_resource(struct wish *wish, place *places, const struct sl_group *group)
{
    const int *counts = wish->location.counts;
    bool is_chosen = false;
    for (enum sl_hardware_resource resource = 0; resource < SL_RESOURCE_COUNT; resource++) {
        if (counts[resource] == 0 || (is_chosen && counts[resource] >= counts[wish->resource]) ||
            first_rank(false, wish, resource, places, group) == SL_UNDEFINED)
            continue;
        wish->resource = resource;
        is_chosen = true;
    }
    return is_chosen;
}

static sl_status find_color(struct sl_comm *all, enum sl_split_type type, struct wish *wish,
                            int *color)
{
    place *places = sl_resize(NULL, (size_t)all->size, sizeof(place));
    sl_status status = sl_allgather(wish->location.instances, sizeof(place), SL_BYTE, places,
                                    sizeof(place), SL_BYTE, all);
    if (status == SL_OK &&
        (type != SL_SPLIT_HW_UNGUIDED || choose_resource(wish, places, all->group)) &&
        wish->location.instances[wish->resource] != SL_NO_INSTANCE)
        *color = first_rank(true, wish, wish->resource, places, all->group);
    free(places);
    return status;
}

sl_status sl_comm_split_type(struct sl_comm *comm, enum sl_split_type type, int key,
                             struct sl_info *info, struct sl_comm **result)
{
    struct wish wish;
    int color = SL_UNDEFINED;
    sl_status wished = make_wish(comm, type, info, &wish);
    sl_declare(comm, SL_FORM_COMM_SPLIT_TYPE);
    sl_status status = find_color(sl_comm_all(comm), type, &wish, &color);
    if (wish.process_set)
        sl_group_release(wish.process_set);
    struct sl_comm *made = NULL;
    if (status == SL_OK)
        status = sl_comm_split(comm, color, key, &made);
    if (status == SL_OK)
        status = wished == SL_OK ? sl_comm_hand_out(made, info, result) : wished;
    if (status == SL_OK && made && type == SL_SPLIT_HW_UNGUIDED && info && info != SL_INFO_ENV)
        sl_info_put(info, resource_key, sl_resource_name(wish.resource));
    return status;
}
