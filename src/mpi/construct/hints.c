#include "mpi/construct/hints.h"

#include "mpi/coll/plan.h"
#include "mpi/comm/session.h"
#include "mpi/info/memory_kinds.h"
#include "mpi/p2p/priority.h"

static const char *const own_keys[] = {SL_ALGORITHM_KEY, SL_PRIORITY_KEY, SL_DEGREES_KEY,
                                       SL_REPLICAS_KEY};

static const char *const assertions[] = {
    "mpi_assert_no_any_tag",
    "mpi_assert_no_any_source",
    "mpi_assert_exact_length",
    "mpi_assert_allow_overtaking",
    "mpi_assert_strict_persistent_collective_ordering",
};

static struct sl_info *hints_of(struct sl_comm *comm)
{
    if (!comm->hints)
        comm->hints = sl_info_new();
    return comm->hints;
}

const char *sl_memory_kinds(const struct sl_comm *comm)
{
    const struct sl_session *session = sl_session_of(comm);
    return session ? sl_info_find(session->hints, SL_MEMORY_KINDS_KEY) : SL_USUAL_MEMORY_KINDS;
}

sl_status sl_comm_set_info(struct sl_comm *comm, const struct sl_info *info)
{
    enum sl_priority priority = SL_PRIORITY_NORMAL;
    sl_status status = sl_force_by_info(&(struct sl_forced){0}, info);
    if (status == SL_OK)
        status = sl_priority_by_info(info, &priority);
    if (status != SL_OK)
        return status;
    if (sl_info_find(info, SL_PRIORITY_KEY))
        sl_priority_set(comm, priority);
    sl_plan_forget(comm);
    for (size_t i = 0; i < SL_COUNT_OF(assertions); i++)
        if (sl_info_find(info, assertions[i]))
            sl_info_take_flag(hints_of(comm), info, assertions[i]);
    const char *kinds = sl_memory_kinds_asserted(info);
    if (kinds)
        sl_info_put(hints_of(comm), SL_ASSERTED_KINDS_KEY, kinds);
    for (size_t i = 0; i < SL_COUNT_OF(own_keys); i++) {
        const char *value = sl_info_find(info, own_keys[i]);
        if (value)
            sl_info_put(hints_of(comm), own_keys[i], value);
    }
    return SL_OK;
}

sl_status sl_comm_get_info(const struct sl_comm *comm, struct sl_info **info)
{
    *info = sl_info_copy(comm->hints);
    for (size_t i = 0; i < SL_COUNT_OF(assertions); i++)
        sl_info_take_flag(*info, NULL, assertions[i]);
    sl_info_put(*info, SL_MEMORY_KINDS_KEY, sl_memory_kinds(comm));
    return SL_OK;
}
