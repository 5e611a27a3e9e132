#include "stream/seat.h"

#include "base/hwloc.h"
#include "transport/presence.h"

#include <unistd.h>

void sl_cpus_survey(struct sl_cpus *cpus)
{
    *cpus = (struct sl_cpus){0};
    sched_getaffinity(0, sizeof cpus->own, &cpus->own);
    sched_getaffinity(getppid(), sizeof cpus->allowed, &cpus->allowed);
    cpus->rank_count = sl_host_cpus(&cpus->taken);
    CPU_OR(&cpus->taken, &cpus->taken, &cpus->own);
    CPU_OR(&cpus->allowed, &cpus->allowed, &cpus->taken);
}

static cpu_set_t both(cpu_set_t a, cpu_set_t b)
{
    CPU_AND(&a, &a, &b);
    return a;
}

static cpu_set_t without(cpu_set_t a, cpu_set_t b)
{
    b = both(a, b);
    CPU_XOR(&a, &a, &b);
    return a;
}

static bool is_empty(cpu_set_t cpus)
{
    return CPU_COUNT(&cpus) == 0;
}

/* All the CPUs of the objects of this type that have any of `cpus`. */
static cpu_set_t widen(const struct sl_hwloc *hwloc, hwloc_obj_type_t type, cpu_set_t cpus)
{
    cpu_set_t wide = cpus;
    for (hwloc_obj_t object = sl_hwloc_first(hwloc, type); object; object = object->next_cousin) {
        cpu_set_t inside = {0};
        for (int cpu = -1; (cpu = hwloc->bitmap_next(object->cpuset, cpu)) >= 0;)
            CPU_SET((size_t)cpu, &inside);
        if (!is_empty(both(inside, cpus)))
            CPU_OR(&wide, &wide, &inside);
    }
    return wide;
}

/* Whole cores are better than the other threads of busy ones, and then the nearer the better. */
static cpu_set_t find_near(const struct sl_cpus *cpus, cpu_set_t free)
{
    static const hwloc_obj_type_t CACHES[] = {HWLOC_OBJ_L2CACHE, HWLOC_OBJ_L3CACHE};
    const struct sl_hwloc *hwloc;
    cpu_set_t near = {0};
    if (is_empty(free) || sl_hwloc_open(&hwloc) != SL_OK)
        return near;
    const cpu_set_t choices[] = {without(free, widen(hwloc, HWLOC_OBJ_CORE, cpus->taken)), free};
    for (size_t choice = 0; choice < SL_COUNT_OF(choices); choice++)
        for (size_t cache = 0; cache < SL_COUNT_OF(CACHES) && is_empty(near); cache++)
            near = both(choices[choice], widen(hwloc, CACHES[cache], cpus->own));
    return near;
}

static bool has_room_within(const struct sl_cpus *cpus)
{
    return CPU_COUNT(&cpus->own) > 1 && CPU_COUNT(&cpus->taken) >= 2 * cpus->rank_count;
}

/* With no room anywhere, the kernel finds the CPU of whichever rank is asleep. */
static struct sl_seat best_seat(const struct sl_cpus *cpus, cpu_set_t free)
{
    cpu_set_t near = find_near(cpus, free);
    if (!is_empty(near))
        return (struct sl_seat){near, true};
    if (has_room_within(cpus))
        return (struct sl_seat){cpus->own, true};
    return is_empty(free) ? (struct sl_seat){cpus->allowed, false} : (struct sl_seat){free, true};
}

static sl_status check_allowed(cpu_set_t listed, const struct sl_cpus *cpus)
{
    for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &listed) && !CPU_ISSET(cpu, &cpus->allowed))
            return sl_fail(SL_ERR_ARG,
                           "SLUICE_OFFLOAD puts the agent on CPU %zu, which this job may not use",
                           cpu);
    return SL_OK;
}

static sl_status refuse_cache(cpu_set_t free)
{
    const struct sl_hwloc *hwloc;
    bool is_blind = !is_empty(free) && sl_hwloc_open(&hwloc) != SL_OK;
    return sl_fail(SL_ERR_ARG,
                   "SLUICE_OFFLOAD puts the agent on a free core that shares a cache with its "
                   "rank, but %s",
                   is_blind ? sl_failure_text()
                            : "the host's ranks are bound to all such cores; run fewer ranks, with "
                              "--bind-to core");
}

sl_status sl_seat_choose(const struct sl_offload *layout, const struct sl_cpus *cpus,
                         struct sl_seat *seat)
{
    cpu_set_t free = without(cpus->allowed, cpus->taken);
    switch (layout->place) {
    case SL_PLACE_AUTO:
        *seat = best_seat(cpus, free);
        break;
    case SL_PLACE_OWN:
        *seat = (struct sl_seat){cpus->own, has_room_within(cpus)};
        break;
    case SL_PLACE_ANY:
        *seat = (struct sl_seat){cpus->allowed, !is_empty(free) || has_room_within(cpus)};
        break;
    case SL_PLACE_CACHE:
        *seat = (struct sl_seat){find_near(cpus, free), true};
        return is_empty(seat->cpus) ? refuse_cache(free) : SL_OK;
    case SL_PLACE_LISTED:
        *seat = (struct sl_seat){layout->listed, !is_empty(both(layout->listed, free))};
        return check_allowed(layout->listed, cpus);
    }
    return SL_OK;
}
