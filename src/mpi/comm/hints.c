#include "mpi/comm/hints.h"

#include <string.h>

static const char own_prefix[] = "sluice_";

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

sl_status sl_comm_set_info(struct sl_comm *comm, const struct sl_info *info)
{
    for (size_t i = 0; i < SL_COUNT_OF(assertions); i++) {
        const char *key = assertions[i];
        if (sl_info_find(info, key))
            sl_info_put_bool(hints_of(comm), key,
                             sl_info_bool(info, key, sl_info_bool(comm->hints, key, false)));
    }
    for (int i = 0; info && i < info->count; i++)
        if (strncmp(info->entries[i].key, own_prefix, strlen(own_prefix)) == 0)
            sl_info_put(hints_of(comm), info->entries[i].key, info->entries[i].value);
    return SL_OK;
}

sl_status sl_comm_get_info(const struct sl_comm *comm, struct sl_info **info)
{
    *info = sl_info_copy(comm->hints);
    for (size_t i = 0; i < SL_COUNT_OF(assertions); i++)
        sl_info_put_bool(*info, assertions[i], sl_info_bool(*info, assertions[i], false));
    return SL_OK;
}
