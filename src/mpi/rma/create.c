/* Making a window takes three collectives. The members exchange cards; the first on each host makes
 * a region for its neighbours, and says where it is; and all agree that they are ready. */
#include "base/memory.h"
#include "mpi/coll/coll.h"
#include "mpi/datatype/datatype.h"
#include "mpi/op/op.h"
#include "mpi/rma/memory.h"
#include "mpi/rma/protocol.h"
#include "stream/agent.h"
#include "transport/host.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct card {
    sl_count bytes, unit;
    int64_t place;    /* Of memory that the program gave. */
    uint64_t context; /* Rank 0's is used. */
    uint64_t alignment;
    uint32_t index;
    uint16_t allows_gaps, is_too_large;
};

/* The members that share this rank's region, and how it is laid out. */
struct neighbours {
    int count;
    int *ranks;
    size_t *offsets; /* Of each one's memory. */
    size_t bytes, alignment;
    bool has_gaps;
};

static bool allocates(const struct sl_win *win)
{
    return win->flavor == SL_WIN_ALLOCATED || win->flavor == SL_WIN_SHARED;
}

/* What a member asks for must be possible. All come to the same verdict. */
static sl_status check_cards(const struct sl_win *win, const struct card *cards)
{
    for (int rank = 0; rank < win->comm->size; rank++) {
        if (cards[rank].is_too_large)
            return sl_fail(SL_ERR_NO_MEM,
                           "size is %" PRId64 " on rank %d, more than can be allocated",
                           cards[rank].bytes, rank);
        if (win->flavor == SL_WIN_SHARED && !sl_regions_reach(win->targets[rank].peer))
            return sl_fail(SL_ERR_RMA_SHARED,
                           "rank %d shares no memory with this one: split the communicator by "
                           "MPI_COMM_TYPE_SHARED",
                           rank);
    }
    return SL_OK;
}

static void lay_out(const struct sl_win *win, const struct card *cards, struct neighbours *near)
{
    near->has_gaps = true;
    near->alignment = SL_CACHE_LINE;
    for (int i = 0; i < near->count; i++) {
        near->has_gaps &= cards[near->ranks[i]].allows_gaps;
        near->alignment = SL_MAX(near->alignment, cards[near->ranks[i]].alignment);
    }
    size_t page_bytes = sl_page_bytes();
    near->bytes = (size_t)near->count * sizeof(struct sl_control);
    for (int i = 0; allocates(win) && i < near->count; i++) {
        size_t bytes = (size_t)cards[near->ranks[i]].bytes;
        /* A page lies near the core that first touches it, so it had best have one owner. */
        size_t unit = SL_MAX(near->alignment, bytes >= page_bytes ? page_bytes : 1);
        near->offsets[i] =
            near->has_gaps || i == 0 ? (near->bytes + unit - 1) & -unit : near->bytes;
        near->bytes = near->offsets[i] + bytes;
    }
}

static void find_neighbours(const struct sl_win *win, struct neighbours *near)
{
    near->count = 0;
    for (int rank = 0; rank < win->comm->size; rank++)
        if (win->flavor == SL_WIN_SHARED || sl_talks_by_shared_memory(win->targets[rank].peer))
            near->ranks[near->count++] = rank;
}

/* Gives the window its region. A host whose file may not grow falls apart into lone members, whose
 * operations go by messages. It is collective, even where it fails. */
static sl_status share_region(struct sl_win *win, const struct card *cards, struct neighbours *near)
{
    int first = near->ranks[0], rank = win->comm->rank;
    if (rank == first)
        win->region = sl_region_create(near->bytes, near->alignment);
    int64_t own_place = win->region ? win->region->place : SL_NO_PLACE;
    int64_t *places = sl_resize(NULL, (size_t)win->comm->size, sizeof *places);
    sl_status status = sl_allgather(&own_place, sizeof own_place, SL_BYTE, places, sizeof own_place,
                                    SL_BYTE, win->comm);
    int64_t place = places[first];
    free(places);
    if (status != SL_OK)
        return status;

    if (place != SL_NO_PLACE && rank != first) {
        win->region = sl_region_map(place, near->bytes, near->alignment);
    } else if (place == SL_NO_PLACE && (near->count > 1 || !win->region)) {
        if (win->flavor == SL_WIN_SHARED)
            return sl_fail(SL_ERR_NO_MEM, "cannot make %zu bytes of shared memory (see ulimit -f)",
                           near->bytes);
        sl_region_close(win->region);
        near->count = 1;
        near->ranks[0] = rank;
        lay_out(win, cards, near);
        win->region = sl_region_create(near->bytes, near->alignment);
    }
    if (!win->region)
        return sl_fail(SL_ERR_NO_MEM, "cannot map %zu bytes: %s", near->bytes, strerror(errno));
    return SL_OK;
}

static void settle_neighbours(struct sl_win *win, const struct neighbours *near)
{
    char *start = sl_region_start(win->region);
    win->controls = (struct sl_control *)start;
    win->control_count = near->count;
    /* Whether one member reaches another directly is the same for all its neighbours. */
    bool are_all_direct = near->count == win->comm->size;
    for (int i = 0; i < near->count; i++) {
        struct sl_target *target = &win->targets[near->ranks[i]];
        bool is_mappable = allocates(win) || target->place != SL_NO_PLACE || target->bytes == 0;
        if (allocates(win) && (target->bytes > 0 || !near->has_gaps))
            target->base = start + near->offsets[i];
        if (sl_talks_by_shared_memory(target->peer)) {
            target->control = &win->controls[i];
            target->is_direct =
                win->flavor != SL_WIN_DYNAMIC && (is_mappable || target == sl_win_self(win));
        }
        are_all_direct &= target->is_direct && (is_mappable || near->count == 1);
    }
    if (allocates(win))
        win->base = sl_win_self(win)->base;
    sl_win_self(win)->base = win->base;
    win->has_messages = !are_all_direct;
    if (win->has_messages)
        sl_agent_add_duty();
}

/* A member that has left this may send operations at once. */
static sl_status agree(struct sl_win *win, sl_status own)
{
    int failed_rank = own == SL_OK ? -1 : win->comm->rank;
    sl_status status =
        sl_allreduce(SL_IN_PLACE, &failed_rank, 1, &sl_predefined_datatypes[SL_TYPE_INT],
                     &sl_predefined_ops[SL_OP_MAX], win->comm);
    if (own != SL_OK || status != SL_OK)
        return own != SL_OK ? own : status;
    if (failed_rank >= 0)
        return sl_fail(SL_ERR_NO_MEM, "rank %d has no memory for the window", failed_rank);
    return SL_OK;
}

static sl_status furnish(struct sl_win *win, const struct card *cards)
{
    size_t size = (size_t)win->comm->size;
    struct neighbours near = {.ranks = sl_alloc_zeroed(size, sizeof *near.ranks),
                              .offsets = sl_alloc_zeroed(size, sizeof *near.offsets)};
    find_neighbours(win, &near);
    lay_out(win, cards, &near);
    sl_status status = share_region(win, cards, &near);
    if (status == SL_OK)
        settle_neighbours(win, &near);
    free(near.ranks);
    free(near.offsets);
    return agree(win, status);
}

static void read_cards(struct sl_win *win, const struct card *cards, struct sl_comm *comm)
{
    win->comm = sl_comm_new(comm, sl_group_share(comm->group), cards[0].context);
    win->targets = sl_alloc_zeroed((size_t)comm->size, sizeof *win->targets);
    for (int rank = 0; rank < comm->size; rank++)
        win->targets[rank] = (struct sl_target){.bytes = cards[rank].bytes,
                                                .unit = cards[rank].unit,
                                                .place = cards[rank].place,
                                                .index = cards[rank].index,
                                                .peer = sl_group_peer(comm->group, rank)};
}

static struct card own_card(const struct sl_win *win)
{
    return (struct card){.bytes = win->size,
                         .unit = win->disp_unit,
                         .place = sl_place_of(win->base, (size_t)win->size),
                         .context = sl_mint_context(),
                         .index = win->object.index,
                         .allows_gaps = win->flavor != SL_WIN_SHARED ||
                                        sl_info_bool(win->hints, "alloc_shared_noncontig", false),
                         .is_too_large = allocates(win) && win->size > SL_MIB &&
                                         !sl_region_could_hold(win->size)};
}

static const enum sl_form forms[] = {[SL_WIN_CREATED] = SL_FORM_WIN_CREATE,
                                     [SL_WIN_ALLOCATED] = SL_FORM_WIN_ALLOCATE,
                                     [SL_WIN_SHARED] = SL_FORM_WIN_ALLOCATE_SHARED,
                                     [SL_WIN_DYNAMIC] = SL_FORM_WIN_CREATE_DYNAMIC};

/* `draft` has the window's flavor, base, size and unit. */
static sl_status make(struct sl_win draft, const struct sl_info *info, struct sl_comm *comm,
                      struct sl_win **made)
{
    sl_rma_start();
    struct sl_win *win = sl_table_new(&sl_wins);
    draft.object = win->object;
    draft.refuser = SL_UNDEFINED;
    *win = draft;
    sl_errors_open(&win->errors, SL_WIN_OBJECT, &win->object, SL_ERRORS_ARE_FATAL);
    sl_win_open_hints(win, info);

    struct card own = own_card(win), *cards = sl_alloc_zeroed((size_t)comm->size, sizeof own);
    own.alignment = allocates(win) ? sl_hinted_alignment(info) : 1;
    sl_declare(comm, forms[win->flavor]);
    sl_status status = sl_allgather(&own, sizeof own, SL_BYTE, cards, sizeof own, SL_BYTE, comm);
    read_cards(win, cards, comm);
    if (status == SL_OK)
        status = check_cards(win, cards);
    if (status == SL_OK)
        status = furnish(win, cards);
    free(cards);
    if (status != SL_OK) {
        sl_win_destroy(win);
        return status;
    }
    win->comm->acts_for = &win->errors;
    win->comm->window_name = &win->name;
    *made = win;
    return SL_OK;
}

sl_status sl_win_create(void *base, sl_count bytes, sl_count unit, const struct sl_info *info,
                        struct sl_comm *comm, struct sl_win **win)
{
    if (!base && bytes > 0)
        return sl_fail(SL_ERR_BASE, "base is NULL, and size is %" PRId64, bytes);
    return make(
        (struct sl_win){.flavor = SL_WIN_CREATED, .base = base, .size = bytes, .disp_unit = unit},
        info, comm, win);
}

static sl_status allocate(enum sl_win_flavor flavor, sl_count bytes, sl_count unit,
                          const struct sl_info *info, struct sl_comm *comm, void **base,
                          struct sl_win **win)
{
    sl_status status =
        make((struct sl_win){.flavor = flavor, .size = bytes, .disp_unit = unit}, info, comm, win);
    if (status == SL_OK)
        *base = (*win)->base;
    return status;
}

sl_status sl_win_allocate(sl_count bytes, sl_count unit, const struct sl_info *info,
                          struct sl_comm *comm, void **base, struct sl_win **win)
{
    return allocate(SL_WIN_ALLOCATED, bytes, unit, info, comm, base, win);
}

sl_status sl_win_allocate_shared(sl_count bytes, sl_count unit, const struct sl_info *info,
                                 struct sl_comm *comm, void **base, struct sl_win **win)
{
    return allocate(SL_WIN_SHARED, bytes, unit, info, comm, base, win);
}

sl_status sl_win_create_dynamic(const struct sl_info *info, struct sl_comm *comm,
                                struct sl_win **win)
{
    return make((struct sl_win){.flavor = SL_WIN_DYNAMIC, .disp_unit = 1}, info, comm, win);
}
