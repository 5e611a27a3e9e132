/* The members first meet on a context that each works out alone, as a hash of the tag and the
 * group. It serves only to agree on a minted one, so a clash could matter only between two calls
 * that are under way at once, for which the odds are 1 in 2^61. Calls that follow each other with
 * the same tag are kept apart by the order of their messages. */
#include "mpi/construct/from_groups.h"

#include "mpi/comm/comm.h"
#include "mpi/construct/bridge.h"
#include "mpi/construct/create.h"
#include "mpi/construct/group_code.h"

#include <sodium.h>
#include <stdlib.h>
#include <string.h>

static uint64_t hash_of(const char *tag, const struct sl_group *group)
{
    static const unsigned char no_key[crypto_shorthash_KEYBYTES];
    unsigned char key[crypto_shorthash_KEYBYTES] = {0};
    crypto_shorthash(key, (const unsigned char *)tag, strlen(tag), no_key);

    uint64_t hash;
    struct sl_group_code code = sl_group_encode(group);
    crypto_shorthash((unsigned char *)&hash, code.bytes, code.size_bytes, key);
    free(code.bytes);
    return hash;
}

static uint64_t meeting_context(uint64_t hash)
{
    return SL_FIRST_UNMINTED_CONTEXT | hash * SL_CONTEXTS_PER_COMM;
}

/* Gives the communicator on which the group meets, or NULL if the group is empty. */
static sl_status open_meeting(struct sl_group *group, const char *tag,
                              struct sl_errhandler *handler, struct sl_comm **meeting)
{
    *meeting = NULL;
    sl_status status = sl_errhandler_check(handler, SL_COMM_OBJECT);
    if (status != SL_OK || group->size == 0)
        return status;
    if (group->rank == SL_UNDEFINED)
        return sl_fail(SL_ERR_GROUP, "this process is not in the group");
    *meeting =
        sl_comm_new(SL_COMM_SELF, sl_group_share(group), meeting_context(hash_of(tag, group)));
    return sl_set_errhandler(&(*meeting)->errors, handler);
}

sl_status sl_comm_create_from_group(struct sl_group *group, const char *tag,
                                    const struct sl_info *info, struct sl_errhandler *handler,
                                    struct sl_comm **result)
{
    struct sl_comm *meeting, *made = NULL;
    sl_status status = open_meeting(group, tag, handler, &meeting);
    if (status == SL_OK && meeting)
        status = sl_comm_clone(meeting, &made);
    if (meeting)
        sl_comm_release(meeting);
    return status == SL_OK ? sl_comm_hand_out(made, info, result) : status;
}

/* The leaders meet on a context that is the same from either side. */
static struct sl_comm *new_bridge(const struct sl_comm *local, struct sl_group *remote,
                                  const char *tag)
{
    uint64_t context = meeting_context(hash_of(tag, local->group) + hash_of(tag, remote));
    return sl_intercomm_new(local, sl_group_share(local->group), sl_group_share(remote), true,
                            context);
}

sl_status sl_intercomm_create_from_groups(struct sl_group *local, int leader,
                                          struct sl_group *remote, int remote_leader,
                                          const char *tag, const struct sl_info *info,
                                          struct sl_errhandler *handler, struct sl_comm **result)
{
    struct sl_comm *meeting, *bridge = NULL, *made = NULL;
    sl_status status = open_meeting(local, tag, handler, &meeting);
    if (status == SL_OK && meeting && !(remote && remote->size == 0)) {
        if (remote)
            bridge = new_bridge(meeting, remote, tag);
        status = sl_intercomm_create(meeting, leader, bridge, remote_leader, 0, &made);
    }
    if (bridge)
        sl_comm_release(bridge);
    if (meeting)
        sl_comm_release(meeting);
    return status == SL_OK ? sl_comm_hand_out(made, info, result) : status;
}
