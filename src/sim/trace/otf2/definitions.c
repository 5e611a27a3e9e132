/* OTF2's callbacks for the global definitions, each of which refers only to earlier ones. */
#include "base/text.h"
#include "sim/trace/otf2/archive.h"

#include <inttypes.h>

/* The library dictates the parameters. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters)

static OTF2_CallbackCode define(struct sim_archive *archive, enum sim_defined what, uint64_t number,
                                int64_t value)
{
    sim_map_enter(&archive->definitions, (struct sim_key){what, number})->number = value;
    return OTF2_CALLBACK_SUCCESS;
}

static const char *string_of(const struct sim_archive *archive, OTF2_StringRef number)
{
    const struct sim_entry *string = sim_defined(archive, SIM_DEFINED_STRING, number);
    return string ? archive->strings.items[string->number] : "";
}

static OTF2_CallbackCode on_clock(void *data, uint64_t ticks_per_s, uint64_t first_tick,
                                  uint64_t length, uint64_t date)
{
    struct sim_archive *archive = data;
    archive->tick_ps = ticks_per_s ? SIM_S / (double)ticks_per_s : 0;
    archive->first_tick = first_tick;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_string(void *data, OTF2_StringRef self, const char *text)
{
    struct sim_archive *archive = data;
    SIM_APPEND(archive->strings) = sl_copy_text(text);
    return define(archive, SIM_DEFINED_STRING, self, (int64_t)archive->strings.count - 1);
}

static OTF2_CallbackCode on_region(void *data, OTF2_RegionRef self, OTF2_StringRef name,
                                   OTF2_StringRef canonical_name, OTF2_StringRef description,
                                   OTF2_RegionRole role, OTF2_Paradigm paradigm,
                                   OTF2_RegionFlag flags, OTF2_StringRef file, uint32_t first_line,
                                   uint32_t last_line)
{
    if (paradigm != OTF2_PARADIGM_MPI)
        return OTF2_CALLBACK_SUCCESS;
    return define(data, SIM_DEFINED_CALL, self, sim_call_traits(string_of(data, name)));
}

static OTF2_CallbackCode on_parameter(void *data, OTF2_ParameterRef self, OTF2_StringRef name,
                                      OTF2_ParameterType type)
{
    static const char *const names[] = {"peer", "bytes to peer", "persistent request", NULL};
    return define(data, SIM_DEFINED_PARAMETER, self, sl_find_word(string_of(data, name), names));
}

static OTF2_CallbackCode on_location(void *data, OTF2_LocationRef self, OTF2_StringRef name,
                                     OTF2_LocationType type, uint64_t event_count,
                                     OTF2_LocationGroupRef process)
{
    struct sim_archive *archive = data;
    if (type == OTF2_LOCATION_TYPE_CPU_THREAD && !sim_defined(archive, SIM_DEFINED_LOCATION, self))
        SIM_APPEND(archive->locations) = (struct sim_location){self, event_count, process, -1};
    return define(archive, SIM_DEFINED_LOCATION, self, process);
}

static sl_status define_ranks(struct sim_archive *archive, uint32_t count,
                              const uint64_t *locations)
{
    if (archive->builder->job->rank_count)
        return sl_fail(SL_ERR_OTHER, "the ranks are listed twice");
    for (uint32_t rank = 0; rank < count; rank++) {
        const struct sim_entry *process =
            sim_defined(archive, SIM_DEFINED_LOCATION, locations[rank]);
        if (!process)
            return sl_fail(SL_ERR_OTHER, "rank %" PRIu32 " has no location", rank);
        define(archive, SIM_DEFINED_PROCESS, (uint64_t)process->number, rank);
    }
    return sim_build_ranks(archive->builder, count);
}

/* To the trace's last group. */
static void add_member(struct sim_archive *archive, int rank)
{
    struct sim_trace *trace = archive->builder->trace;
    int64_t group = (int64_t)trace->groups.count - 1;
    define(archive, SIM_DEFINED_MEMBER, sim_member_number(group, rank),
           trace->groups.items[group].count++);
    SIM_APPEND(trace->members) = rank;
}

static int64_t add_group(struct sim_trace *trace)
{
    SIM_APPEND(trace->groups) = (struct sim_span){(uint32_t)trace->members.count, 0};
    return (int64_t)trace->groups.count - 1;
}

static OTF2_CallbackCode on_group(void *data, OTF2_GroupRef self, OTF2_StringRef name,
                                  OTF2_GroupType type, OTF2_Paradigm paradigm, OTF2_GroupFlag flags,
                                  uint32_t count, const uint64_t *members)
{
    struct sim_archive *archive = data;
    const struct sim_job *job = archive->builder->job;
    if (type == OTF2_GROUP_TYPE_COMM_SELF)
        return define(archive, SIM_DEFINED_GROUP, self, SIM_SELF_GROUP);
    if (paradigm == OTF2_PARADIGM_MPI && type == OTF2_GROUP_TYPE_COMM_LOCATIONS)
        return sim_conclude(archive, define_ranks(archive, count, members));
    if (paradigm != OTF2_PARADIGM_MPI || type != OTF2_GROUP_TYPE_COMM_GROUP)
        return OTF2_CALLBACK_SUCCESS;
    int64_t group = add_group(archive->builder->trace);
    for (uint32_t i = 0; i < count; i++) {
        if (members[i] >= (uint64_t)job->rank_count)
            return sim_conclude(
                archive,
                sl_fail(SL_ERR_OTHER, "group %" PRIu32 " has a member that is no rank", self));
        add_member(archive, job->first_rank + (int)members[i]);
    }
    return define(archive, SIM_DEFINED_GROUP, self, group);
}

static OTF2_CallbackCode add_comm(struct sim_archive *archive, OTF2_CommRef self,
                                  struct sim_comm comm)
{
    SIM_APPEND(archive->comms) = comm;
    return define(archive, SIM_DEFINED_COMM, self, (int64_t)archive->comms.count - 1);
}

static OTF2_CallbackCode on_comm(void *data, OTF2_CommRef self, OTF2_StringRef name,
                                 OTF2_GroupRef group, OTF2_CommRef parent, OTF2_CommFlag flags)
{
    const struct sim_entry *found = sim_defined(data, SIM_DEFINED_GROUP, group);
    return found ? add_comm(data, self, (struct sim_comm){found->number, 0})
                 : OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_intercomm(void *data, OTF2_CommRef self, OTF2_StringRef name,
                                      OTF2_GroupRef one, OTF2_GroupRef other, OTF2_CommRef parent,
                                      OTF2_CommFlag flags)
{
    struct sim_archive *archive = data;
    struct sim_trace *trace = archive->builder->trace;
    struct sim_span sides[2];
    for (int side = 0; side < 2; side++) {
        const struct sim_entry *found = sim_defined(archive, SIM_DEFINED_GROUP, side ? other : one);
        if (!found || found->number == SIM_SELF_GROUP)
            return OTF2_CALLBACK_SUCCESS;
        sides[side] = trace->groups.items[found->number];
    }
    int64_t group = add_group(trace);
    for (int side = 0; side < 2; side++)
        for (uint32_t i = 0; i < sides[side].count; i++)
            add_member(archive, trace->members.items[sides[side].first + i]);
    return add_comm(archive, self, (struct sim_comm){group, (int)sides[0].count});
}

static OTF2_CallbackCode on_window(void *data, OTF2_RmaWinRef self, OTF2_StringRef name,
                                   OTF2_CommRef comm, OTF2_RmaWinFlag flags)
{
    const struct sim_entry *found = sim_defined(data, SIM_DEFINED_COMM, comm);
    return found ? define(data, SIM_DEFINED_WINDOW, self, found->number) : OTF2_CALLBACK_SUCCESS;
}

// NOLINTEND(misc-unused-parameters)

OTF2_GlobalDefReaderCallbacks *sim_definition_callbacks(void)
{
    OTF2_GlobalDefReaderCallbacks *callbacks = OTF2_GlobalDefReaderCallbacks_New();
    OTF2_GlobalDefReaderCallbacks_SetClockPropertiesCallback(callbacks, on_clock);
    OTF2_GlobalDefReaderCallbacks_SetStringCallback(callbacks, on_string);
    OTF2_GlobalDefReaderCallbacks_SetRegionCallback(callbacks, on_region);
    OTF2_GlobalDefReaderCallbacks_SetParameterCallback(callbacks, on_parameter);
    OTF2_GlobalDefReaderCallbacks_SetLocationCallback(callbacks, on_location);
    OTF2_GlobalDefReaderCallbacks_SetGroupCallback(callbacks, on_group);
    OTF2_GlobalDefReaderCallbacks_SetCommCallback(callbacks, on_comm);
    OTF2_GlobalDefReaderCallbacks_SetInterCommCallback(callbacks, on_intercomm);
    OTF2_GlobalDefReaderCallbacks_SetRmaWinCallback(callbacks, on_window);
    return callbacks;
}
