#include "mpi/tools/categories.h"

#include "base/events.h"
#include "mpi/tools/control.h"

enum { SETTINGS = SL_TOPIC_COUNT, ROOT, CATEGORY_COUNT, NO_CATEGORY = -1 };

static const struct {
    const char *name, *help;
} categories[CATEGORY_COUNT] = {
    [SL_TOPIC_TRAFFIC] = {"traffic", "Messages that come and go."},
    [SL_TOPIC_MATCHING] = {"matching", "The queues of posted receives and unexpected messages."},
    [SL_TOPIC_CREDITS] = {"credits", "Flow control, and the budget for unexpected messages."},
    [SL_TOPIC_WAITING] = {"waiting", "What a rank does while nothing moves."},
    [SETTINGS] = {"settings", "The SLUICE_ settings."},
    [ROOT] = {"sluice", "All that Sluice shows to tools."},
};

enum member_kind { CVARS, PVARS, EVENTS, CATEGORIES };

static int category_of(enum member_kind kind, int member)
{
    switch (kind) {
    case CVARS:
        return SETTINGS;
    case PVARS:
        return (int)sl_counter_table[member].topic;
    case EVENTS:
        return (int)sl_event_table[member].topic;
    default:
        return member == ROOT ? NO_CATEGORY : ROOT;
    }
}

/* Returns how many there are, whatever the room. */
static int list_members(int category, enum member_kind kind, int room, int *members)
{
    const int totals[] = {[CVARS] = sl_cvar_count(),
                          [PVARS] = SL_COUNTER_COUNT,
                          [EVENTS] = SL_EVENT_TYPE_COUNT,
                          [CATEGORIES] = CATEGORY_COUNT};
    int count = 0;
    for (int member = 0; member < totals[kind]; member++) {
        if (category_of(kind, member) != category)
            continue;
        if (count < room)
            members[count] = member;
        count++;
    }
    return count;
}

static sl_status get_members(int index, enum member_kind kind, int room, int *members)
{
    sl_status status = sl_tools_require_index(index, CATEGORY_COUNT);
    if (status == SL_OK)
        list_members(index, kind, room, members);
    return status;
}

sl_status sl_t_category_changed(int *stamp)
{
    *stamp = 1;
    return SL_OK;
}

sl_status sl_t_category_get_num(int *count)
{
    *count = CATEGORY_COUNT;
    return SL_OK;
}

sl_status sl_t_category_get_index(const char *name, int *index)
{
    return sl_tools_find_name(name, categories, sizeof *categories, CATEGORY_COUNT, index);
}

sl_status sl_t_category_get_info(int index, const char **name, const char **description,
                                 int *cvar_count, int *pvar_count, int *category_count)
{
    sl_status status = sl_tools_require_index(index, CATEGORY_COUNT);
    if (status != SL_OK)
        return status;
    *name = categories[index].name;
    *description = categories[index].help;
    *cvar_count = list_members(index, CVARS, 0, NULL);
    *pvar_count = list_members(index, PVARS, 0, NULL);
    *category_count = list_members(index, CATEGORIES, 0, NULL);
    return SL_OK;
}

sl_status sl_t_category_get_num_events(int index, int *count)
{
    sl_status status = sl_tools_require_index(index, CATEGORY_COUNT);
    if (status == SL_OK)
        *count = list_members(index, EVENTS, 0, NULL);
    return status;
}

sl_status sl_t_category_get_cvars(int index, int room, int *members)
{
    return get_members(index, CVARS, room, members);
}

sl_status sl_t_category_get_pvars(int index, int room, int *members)
{
    return get_members(index, PVARS, room, members);
}

sl_status sl_t_category_get_events(int index, int room, int *members)
{
    return get_members(index, EVENTS, room, members);
}

sl_status sl_t_category_get_categories(int index, int room, int *members)
{
    return get_members(index, CATEGORIES, room, members);
}
