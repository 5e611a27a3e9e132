/* Rank 0 writes the global definitions as it hears from one rank after another, so it holds only
 * what is distinct. Each list travels in one message, as a pile of records. */
#include "mpi/trace/definitions.h"

#include "base/call.h"
#include "base/clock.h"
#include "base/memory.h"
#include "boot/boot.h"
#include "mpi/coll/coll.h"
#include "mpi/environment/environment.h"
#include "mpi/p2p/p2p.h"
#include "mpi/trace/objects.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TAG = 1, LOCATIONS_GROUP = 0, MACHINE_NODE = 0, EMPTY_STRING = 0, NAME_BYTES = 256 };

/* Rank 0's. */
struct global {
    OTF2_GlobalDefWriter *writer;
    uint32_t string_count, host_count;
    struct sl_numbering groups, comms, windows;
};

#define DEFINE(global, what, ...) \
    (sl_otf2_failure() ? (void)0  \
                       : (void)sl_otf2.GlobalDefWriter_Write##what((global)->writer, __VA_ARGS__))

/* ---- Piles: each record is its length and its bytes, and takes whole words. ---- */

struct pile {
    uint64_t *words;
    size_t count, room; /* While it is read, `count` is where the next record begins. */
};

static void put(struct pile *pile, const void *data, size_t bytes)
{
    size_t end = pile->count + 1 + SL_ROUND_UP(bytes, sizeof(uint64_t)) / sizeof(uint64_t);
    if (!pile->words || end > pile->room)
        pile->words = sl_resize(pile->words, pile->room = 2 * end, sizeof(uint64_t));
    pile->words[end - 1] = 0;
    pile->words[pile->count] = bytes;
    memcpy(&pile->words[pile->count + 1], data, bytes);
    pile->count = end;
}

static const void *take(struct pile *pile, size_t *bytes)
{
    const uint64_t *record = &pile->words[pile->count];
    pile->count += 1 + SL_ROUND_UP(*record, sizeof(uint64_t)) / sizeof(uint64_t);
    if (bytes)
        *bytes = *record;
    return record + 1;
}

/* It waits until rank 0 asks, so that rank 0 holds one pile at a time. */
static sl_status hand_in(const struct pile *own, struct sl_comm *comm)
{
    return sl_ssend(own->words, (sl_count)(own->count * sizeof(uint64_t)), SL_BYTE, 0, TAG, comm);
}

/* Gives rank 0 the pile of `rank`, to read. */
static sl_status fetch(const struct pile *own, int rank, struct sl_comm *comm, struct pile *pile)
{
    struct sl_outcome outcome = {.bytes = (sl_count)(own->count * sizeof(uint64_t))};
    sl_status status = rank == 0 ? SL_OK : sl_probe(rank, TAG, comm, &outcome);
    pile->words = sl_resize(pile->words, (size_t)outcome.bytes, 1);
    pile->count = 0;
    if (rank == 0)
        memcpy(pile->words, own->words, (size_t)outcome.bytes);
    else if (status == SL_OK)
        status = sl_recv(pile->words, outcome.bytes, SL_BYTE, rank, TAG, comm, NULL);
    return status;
}

/* ---- What is the same in every trace. ---- */

static OTF2_StringRef define_string(struct global *global, const char *text)
{
    if (!*text && global->string_count > EMPTY_STRING)
        return EMPTY_STRING;
    DEFINE(global, String, global->string_count, text);
    return global->string_count++;
}

static OTF2_StringRef define_label(struct global *global, const char *noun, size_t number)
{
    char text[32];
    snprintf(text, sizeof text, "%s %zu", noun, number);
    return define_string(global, text);
}

/* Viewers colour by this. The first word that a name contains counts. */
static OTF2_RegionRole role_of(const char *name)
{
    static const struct {
        const char *words[9];
        OTF2_RegionRole role;
    } roles[] = {
        {{"_File_"}, OTF2_REGION_ROLE_FILE_IO},
        {{"barrier"}, OTF2_REGION_ROLE_BARRIER},
        {{"neighbor_all", "scan"}, OTF2_REGION_ROLE_COLL_OTHER},
        {{"allgather", "alltoall", "allreduce", "reduce_scatter"}, OTF2_REGION_ROLE_COLL_ALL2ALL},
        {{"bcast", "scatter"}, OTF2_REGION_ROLE_COLL_ONE2ALL},
        {{"reduce_local", "_Type_", "_T_"}, OTF2_REGION_ROLE_FUNCTION},
        {{"gather", "reduce"}, OTF2_REGION_ROLE_COLL_ALL2ONE},
        {{"send", "recv"}, OTF2_REGION_ROLE_POINT2POINT},
        {{"_Win_", "_Put", "_Rput", "_Rget", "accumulate", "_and_op", "_and_swap", "MPI_Get_c$",
          "MPI_Get$"},
         OTF2_REGION_ROLE_RMA}};
    char ended[NAME_BYTES];
    snprintf(ended, sizeof ended, "%s$", name);
    for (size_t i = 0; i < SL_COUNT_OF(roles); i++)
        for (size_t j = 0; j < SL_COUNT_OF(roles[i].words) && roles[i].words[j]; j++)
            if (strcasestr(ended, roles[i].words[j]))
                return roles[i].role;
    return OTF2_REGION_ROLE_FUNCTION;
}

static void define_constants(struct global *global, int64_t first_ns, int64_t last_ns)
{
    static const char *const parameters[] = {[SL_PARAMETER_PEER] = "peer",
                                             [SL_PARAMETER_BYTES] = "bytes to peer",
                                             [SL_PARAMETER_PERSISTENT] = "persistent request"};
    int64_t date_ns = sl_read_clock_ns(CLOCK_REALTIME) - (sl_now_ns() - first_ns);
    DEFINE(global, ClockProperties, SL_NS_PER_S, (uint64_t)first_ns, (uint64_t)(last_ns - first_ns),
           (uint64_t)date_ns);
    define_string(global, "");
    DEFINE(global, Paradigm, OTF2_PARADIGM_MPI, define_string(global, "MPI"),
           OTF2_PARADIGM_CLASS_PROCESS);
    for (uint32_t i = 0; i < SL_COUNT_OF(parameters); i++)
        DEFINE(global, Parameter, i, define_string(global, parameters[i]),
               OTF2_PARAMETER_TYPE_UINT64);
    for (uint32_t call = 1; call < sl_call_limit; call++) {
        OTF2_StringRef name = define_string(global, sl_call_name(call));
        DEFINE(global, Region, call - 1, name, name, EMPTY_STRING, role_of(sl_call_name(call)),
               OTF2_PARADIGM_MPI, OTF2_REGION_FLAG_NONE, EMPTY_STRING, 0, 0);
    }
    OTF2_StringRef machine = define_string(global, "machine");
    DEFINE(global, SystemTreeNode, MACHINE_NODE, machine, machine, OTF2_UNDEFINED_SYSTEM_TREE_NODE);
}

/* ---- Hosts, ranks and threads. ---- */

static void define_rank(struct global *global, int rank, struct pile *pile)
{
    const char *host_name = take(pile, NULL);
    uint32_t node = MACHINE_NODE + 1 + (uint32_t)sl_job.host_of[rank];
    if (node > MACHINE_NODE + global->host_count) {
        OTF2_StringRef name = define_string(global, host_name);
        DEFINE(global, SystemTreeNode, node, name, define_string(global, "node"), MACHINE_NODE);
        global->host_count++;
    }
    DEFINE(global, LocationGroup, (uint32_t)rank, define_label(global, "rank", (size_t)rank),
           OTF2_LOCATION_GROUP_TYPE_PROCESS, node, OTF2_UNDEFINED_LOCATION_GROUP);
    size_t bytes;
    const uint64_t *event_counts = take(pile, &bytes);
    for (size_t thread = 0; thread < bytes / sizeof *event_counts; thread++)
        DEFINE(global, Location, sl_location_of(rank, thread),
               define_label(global, "thread", thread), OTF2_LOCATION_TYPE_CPU_THREAD,
               event_counts[thread], (uint32_t)rank);
}

/* Without `members`, they count up from 0. */
static void define_group(struct global *global, uint32_t number, OTF2_GroupType type,
                         const int *members, size_t size)
{
    uint64_t *wide = sl_alloc_zeroed(size, sizeof *wide);
    for (size_t i = 0; i < size; i++)
        wide[i] = members ? (uint64_t)members[i] : i;
    DEFINE(global, Group, number, EMPTY_STRING, type, OTF2_PARADIGM_MPI, OTF2_GROUP_FLAG_NONE,
           (uint32_t)size, wide);
    free(wide);
}

static sl_status define_locations(struct global *global, const struct sl_recorded *recorded,
                                  struct sl_comm *comm)
{
    struct pile own = {0}, pile = {0};
    char host_name[NAME_BYTES];
    int length = 0;
    sl_status status = sl_get_processor_name(host_name, &length);
    put(&own, host_name, (size_t)length + 1);
    put(&own, recorded->event_counts, recorded->thread_count * sizeof(uint64_t));
    if (comm->rank == 0) {
        for (int rank = 0; rank < comm->size && status == SL_OK; rank++)
            if ((status = fetch(&own, rank, comm, &pile)) == SL_OK)
                define_rank(global, rank, &pile);
        define_group(global, LOCATIONS_GROUP, OTF2_GROUP_TYPE_COMM_LOCATIONS, NULL,
                     (size_t)comm->size);
    } else if (status == SL_OK) {
        status = hand_in(&own, comm);
    }
    free(own.words);
    free(pile.words);
    return status;
}

/* ---- Groups, communicators and windows. ---- */

/* From a rank's numbers to the global ones: for its groups, its communicators, and those again as
 * windows. */
struct maps {
    uint32_t counts[2], *numbers;
};

static size_t length_of(const struct maps *maps)
{
    return maps->counts[0] + 2 * (size_t)maps->counts[1];
}

static uint32_t unify_group(struct global *global, struct pile *pile)
{
    size_t bytes;
    const int *members = take(pile, &bytes);
    uint32_t known = global->groups.count;
    uint32_t number = sl_number(&global->groups, members, bytes)->number;
    if (number == known)
        define_group(global, LOCATIONS_GROUP + 1 + number, OTF2_GROUP_TYPE_COMM_GROUP, members,
                     bytes / sizeof *members);
    return LOCATIONS_GROUP + 1 + number;
}

static uint32_t unify_comm(struct global *global, struct pile *pile, const uint32_t *groups,
                           uint32_t *window)
{
    struct sl_traced_comm comm = *(const struct sl_traced_comm *)take(pile, NULL);
    const char *given_name = take(pile, NULL);
    bool is_inter = comm.groups[1] != SL_UNTRACED;
    for (int i = 0; i <= is_inter; i++)
        comm.groups[i] = groups[comm.groups[i]];
    uint32_t known = global->comms.count;
    uint32_t number = sl_number(&global->comms, &comm, sizeof comm)->number;
    *window = comm.is_window ? sl_number(&global->windows, &number, sizeof number)->number : 0;
    if (number != known)
        return number;
    OTF2_StringRef name = define_string(global, given_name);
    if (is_inter)
        DEFINE(global, InterComm, number, name, comm.groups[0], comm.groups[1], OTF2_UNDEFINED_COMM,
               OTF2_COMM_FLAG_NONE);
    else
        DEFINE(global, Comm, number, name, comm.groups[0], OTF2_UNDEFINED_COMM,
               OTF2_COMM_FLAG_NONE);
    if (comm.is_window)
        DEFINE(global, RmaWin, *window, name, number, OTF2_RMA_WIN_FLAG_CREATE_DESTROY_EVENTS);
    return number;
}

static struct maps unify(struct global *global, struct pile *pile)
{
    struct maps maps;
    memcpy(maps.counts, take(pile, NULL), sizeof maps.counts);
    maps.numbers = sl_alloc_zeroed(length_of(&maps), sizeof *maps.numbers);
    uint32_t *comms = maps.numbers + maps.counts[0], *windows = comms + maps.counts[1];
    for (uint32_t i = 0; i < maps.counts[0]; i++)
        maps.numbers[i] = unify_group(global, pile);
    for (uint32_t i = 0; i < maps.counts[1]; i++)
        comms[i] = unify_comm(global, pile, maps.numbers, &windows[i]);
    return maps;
}

static struct pile pile_objects(const struct maps *maps)
{
    struct pile pile = {0};
    put(&pile, maps->counts, sizeof maps->counts);
    for (uint32_t i = 0; i < sl_traced_groups.count; i++)
        put(&pile, sl_traced_groups.each[i]->data, sl_traced_groups.each[i]->bytes);
    for (uint32_t i = 0; i < sl_traced_comms.count; i++) {
        const struct sl_numbered *item = sl_traced_comms.each[i];
        const char *name = item->name ? item->name : "";
        put(&pile, item->data, item->bytes);
        put(&pile, name, strlen(name) + 1);
    }
    return pile;
}

static sl_status define_objects(struct global *global, struct maps *own_maps, struct sl_comm *comm)
{
    struct pile own = pile_objects(own_maps), pile = {0};
    sl_count own_bytes = (sl_count)(length_of(own_maps) * sizeof(uint32_t));
    sl_status status = comm->rank == 0 ? SL_OK : hand_in(&own, comm);
    for (int rank = 0; comm->rank == 0 && rank < comm->size && status == SL_OK; rank++) {
        if ((status = fetch(&own, rank, comm, &pile)) != SL_OK)
            break;
        struct maps maps = unify(global, &pile);
        if (rank == 0)
            memcpy(own_maps->numbers, maps.numbers, (size_t)own_bytes);
        else
            status = sl_send(maps.numbers, (sl_count)(length_of(&maps) * sizeof(uint32_t)), SL_BYTE,
                             rank, TAG, comm);
        free(maps.numbers);
    }
    if (status == SL_OK && comm->rank != 0)
        status = sl_recv(own_maps->numbers, own_bytes, SL_BYTE, 0, TAG, comm, NULL);
    free(own.words);
    free(pile.words);
    return status;
}

/* ---- Each thread's own definitions. ---- */

static void write_map(OTF2_DefWriter *writer, OTF2_MappingType type, const uint32_t *numbers,
                      uint32_t count)
{
    OTF2_IdMap *map = count ? sl_otf2.IdMap_CreateFromUint32Array(count, numbers, false) : NULL;
    if (map && !sl_otf2_failure())
        sl_otf2.DefWriter_WriteMappingTable(writer, type, map);
    if (map)
        sl_otf2.IdMap_Free(map);
}

static void write_local(OTF2_Archive *archive, OTF2_LocationRef location, const struct maps *maps,
                        const int64_t times_ns[2], const struct sl_clock_offset offsets[2])
{
    OTF2_DefWriter *writer = sl_otf2.Archive_GetDefWriter(archive, location);
    if (!writer)
        return;
    for (int i = 0; i < 2; i++)
        sl_otf2.DefWriter_WriteClockOffset(writer, (OTF2_TimeStamp)times_ns[i], offsets[i].ns,
                                           (double)offsets[i].error_ns);
    const uint32_t *comms = maps->numbers + maps->counts[0];
    write_map(writer, OTF2_MAPPING_GROUP, maps->numbers, maps->counts[0]);
    write_map(writer, OTF2_MAPPING_COMM, comms, maps->counts[1]);
    write_map(writer, OTF2_MAPPING_RMA_WIN, comms + maps->counts[1], maps->counts[1]);
    if (!sl_otf2_failure())
        sl_otf2.Archive_CloseDefWriter(archive, writer);
}

sl_status sl_write_definitions(OTF2_Archive *archive, const struct sl_recorded *recorded,
                               const struct sl_clock_offset offsets[2], struct sl_comm *comm)
{
    int64_t times_ns[] = {recorded->first_ns, recorded->last_ns};
    int64_t bounds_ns[] = {-(times_ns[0] + offsets[0].ns), times_ns[1] + offsets[1].ns};
    sl_status status =
        sl_allreduce(SL_IN_PLACE, bounds_ns, 2, &sl_predefined_datatypes[SL_TYPE_INT64_T],
                     &sl_predefined_ops[SL_OP_MAX], comm);
    struct global global = {0};
    struct maps maps = {.counts = {sl_traced_groups.count, sl_traced_comms.count}};
    maps.numbers = sl_alloc_zeroed(length_of(&maps), sizeof *maps.numbers);
    if (comm->rank == 0) {
        global.writer = sl_otf2.Archive_GetGlobalDefWriter(archive);
        define_constants(&global, -bounds_ns[0], bounds_ns[1]);
    }
    if (status == SL_OK)
        status = define_locations(&global, recorded, comm);
    if (status == SL_OK)
        status = define_objects(&global, &maps, comm);
    for (size_t i = 0; i < recorded->thread_count && status == SL_OK && !sl_otf2_failure(); i++)
        write_local(archive, sl_location_of(comm->rank, i), &maps, times_ns, offsets);
    sl_numbering_clear(&global.groups);
    sl_numbering_clear(&global.comms);
    sl_numbering_clear(&global.windows);
    free(maps.numbers);
    return status;
}
