/* Reads an archive one rank at a time, so that few files are open and few records are kept. */
#include "sim/trace/otf2/archive.h"

#include "mpi/trace/format.h"
#include "sim/base/inputs.h"

#include <inttypes.h>
#include <string.h>

static OTF2_ErrorCode note_failure(void *data, SL_UNUSED const char *file, SL_UNUSED uint64_t line,
                                   SL_UNUSED const char *function, OTF2_ErrorCode code,
                                   SL_UNUSED const char *format, SL_UNUSED va_list arguments)
{
    struct sim_archive *archive = data;
    if (archive->status == SL_OK && code > OTF2_SUCCESS)
        archive->status = sl_fail(SL_ERR_OTHER, "it is damaged or unreadable (OTF2: %s)",
                                  OTF2_Error_GetDescription(code));
    return code;
}

static sl_status outcome(const struct sim_archive *archive, bool has_worked)
{
    return archive->status != SL_OK ? archive->status
           : has_worked             ? SL_OK
                                    : sl_fail(SL_ERR_OTHER, "it is damaged");
}

/* Another tool's trace has no such property, and OTF2 reports that as an error. */
static sl_status check_version(struct sim_archive *archive, OTF2_Reader *reader)
{
    char *version = NULL;
    OTF2_Reader_GetProperty(reader, SL_TRACE_VERSION_PROPERTY, &version);
    archive->status = SL_OK;
    if (version && strcmp(version, SL_TRACE_VERSION) != 0)
        archive->status =
            sl_fail(SL_ERR_OTHER, "version %.16s is for a later release of Sluice", version);
    free(version);
    return archive->status;
}

static sl_status read_definitions(struct sim_archive *archive, OTF2_Reader *reader)
{
    OTF2_GlobalDefReader *definitions = OTF2_Reader_GetGlobalDefReader(reader);
    if (!definitions)
        return outcome(archive, false);
    OTF2_GlobalDefReaderCallbacks *callbacks = sim_definition_callbacks();
    OTF2_Reader_RegisterGlobalDefCallbacks(reader, definitions, callbacks, archive);
    OTF2_GlobalDefReaderCallbacks_Delete(callbacks);
    uint64_t count = 0, promised = 0;
    OTF2_Reader_GetNumberOfGlobalDefinitions(reader, &promised);
    OTF2_Reader_ReadGlobalDefinitions(reader, definitions, promised + 1, &count);
    sl_status status = outcome(archive, count == promised && archive->tick_ps > 0);
    if (status == SL_OK && archive->builder->job->rank_count == 0)
        return sl_fail(SL_ERR_OTHER, "they have no MPI ranks");
    return status;
}

/* Reading a thread's own definitions has OTF2 translate its numbers and its times. */
static sl_status read_thread(struct sim_archive *archive, OTF2_Reader *reader,
                             const struct sim_location *location)
{
    uint64_t count = 0;
    OTF2_DefReader *definitions = OTF2_Reader_GetDefReader(reader, location->number);
    if (definitions) {
        OTF2_Reader_ReadAllLocalDefinitions(reader, definitions, &count);
        OTF2_Reader_CloseDefReader(reader, definitions);
    }
    if (archive->status != SL_OK)
        return sim_fail_at(archive->status, "%" PRIu64 ".def", location->number);
    OTF2_EvtReader *events = OTF2_Reader_GetEvtReader(reader, location->number);
    count = 0;
    if (events) {
        OTF2_EvtReaderCallbacks *callbacks = sim_event_callbacks();
        OTF2_Reader_RegisterEvtCallbacks(reader, events, callbacks, archive);
        OTF2_EvtReaderCallbacks_Delete(callbacks);
        archive->time_ps = 0;
        OTF2_Reader_ReadLocalEvents(reader, events, location->event_count + 1, &count);
        OTF2_Reader_CloseEvtReader(reader, events);
    }
    return sim_fail_at(outcome(archive, count == location->event_count),
                       "%" PRIu64 ".evt, event %" PRIu64 " of %" PRIu64, location->number, count,
                       location->event_count);
}

static int compare_locations(const void *first, const void *second)
{
    const struct sim_location *a = first, *b = second;
    return a->rank != b->rank ? SIM_ORDER(a->rank, b->rank) : SIM_ORDER(a->number, b->number);
}

static void select_locations(struct sim_archive *archive, OTF2_Reader *reader)
{
    size_t kept = 0;
    for (size_t i = 0; i < archive->locations.count; i++) {
        struct sim_location location = archive->locations.items[i];
        const struct sim_entry *rank =
            sim_defined(archive, SIM_DEFINED_PROCESS, (uint64_t)location.process);
        if (!rank || location.event_count == 0)
            continue;
        location.rank = rank->number;
        archive->locations.items[kept++] = location;
        OTF2_Reader_SelectLocation(reader, location.number);
    }
    archive->locations.count = kept;
    SIM_SORT(archive->locations, compare_locations);
}

static sl_status read_ranks(struct sim_archive *archive, OTF2_Reader *reader)
{
    const struct sim_job *job = archive->builder->job;
    select_locations(archive, reader);
    OTF2_Reader_OpenDefFiles(reader);
    OTF2_Reader_OpenEvtFiles(reader);
    sl_status status = archive->status;
    size_t next = 0;
    for (int rank = 0; rank < job->rank_count && status == SL_OK; rank++) {
        archive->rank = job->first_rank + rank;
        archive->records.count = archive->thread = 0;
        for (; status == SL_OK && next < archive->locations.count &&
               archive->locations.items[next].rank == rank;
             archive->thread++)
            status = archive->thread == SIM_AGENT_CPU
                         ? sl_fail(SL_ERR_OTHER, "it has over %d threads", SIM_AGENT_CPU)
                         : read_thread(archive, reader, &archive->locations.items[next++]);
        if (status == SL_OK)
            status = sim_build_calls(archive->builder, rank, archive->records.items,
                                     archive->records.count, archive->thread);
        status = sim_fail_at(status, "rank %d", rank);
    }
    return status;
}

/* Beside NAME.otf2 lie NAME.def and the folder NAME. */
static void note_files(const char *anchor_path)
{
    static const char *const ENDINGS[] = {".otf2", ".def", ""};
    int name_length = (int)(strlen(anchor_path) - strlen(ENDINGS[0]));
    for (size_t i = 0; i < SL_COUNT_OF(ENDINGS); i++) {
        char *path = sl_format("%.*s%s", name_length, anchor_path, ENDINGS[i]);
        sim_note_input(path);
        free(path);
    }
}

sl_status sim_otf2_read(struct sim_builder *builder, const char *anchor_path)
{
    struct sim_archive archive = {.builder = builder};
    size_t first_part = builder->trace->parts.count;
    builder->job->origin = "call";
    note_files(anchor_path);
    OTF2_ErrorCallback usual = OTF2_Error_RegisterCallback(note_failure, &archive);
    OTF2_Reader *reader = OTF2_Reader_Open(anchor_path);
    if (reader)
        OTF2_Reader_SetSerialCollectiveCallbacks(reader);
    sl_status status = sim_fail_at(outcome(&archive, reader != NULL), "the .otf2 file");
    if (status == SL_OK)
        status = check_version(&archive, reader);
    if (status == SL_OK)
        status = sim_fail_at(read_definitions(&archive, reader), "the definitions");
    if (status == SL_OK)
        status = read_ranks(&archive, reader);
    archive.status = SL_ERR_OTHER; /* A failure to close must not hide the cause. */
    if (reader)
        OTF2_Reader_Close(reader);
    OTF2_Error_RegisterCallback(usual, NULL);

    for (size_t i = 0; i < archive.strings.count; i++)
        free(archive.strings.items[i]);
    free(archive.strings.items);
    free(archive.locations.items);
    free(archive.comms.items);
    free(archive.records.items);
    sim_map_clear(&archive.definitions);
    return status == SL_OK ? sim_join_collectives(builder, first_part) : status;
}
