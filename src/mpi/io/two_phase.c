#include "mpi/io/two_phase.h"

#include "base/memory.h"
#include "mpi/coll/describe.h"
#include "mpi/io/window.h"
#include "stream/owner.h"

#include <stdlib.h>
#include <string.h>

/* For one round's data that must be packed or converted, and for one group's parcels. */
enum { STAGE_BYTES = 16 * SL_MIB, INBOX_BYTES = 8 * SL_MIB };

static const sl_count NOTHING_LEFT = INT64_MAX;

/* What one rank tells another in a round. */
struct note {
    struct sl_share share; /* Of the sender, in the receiver's window. */
    sl_count next;         /* The offset at which the sender goes on in a later round. */
    sl_count largest;      /* Of the parcels that the sender has for anyone. */
};

/* Where one share's pieces and data are. */
struct parcel {
    struct sl_file_piece *pieces;
    char *data;
};

struct partner {
    uint32_t first_piece, first_byte; /* Of this rank's share with it, in this round's. */
    struct parcel parcel;             /* Its share with this rank. */
};

struct sl_two_phase {
    void (*step)(struct sl_two_phase *run);
    struct sl_batch transfers, orders; /* Orders are the pieces that a reader asks for. */
    struct sl_file_access *access;
    struct sl_comm *comm;
    enum sl_way way;
    struct sl_file_range range; /* It begins where this round does. */
    struct note *told, *heard;
    struct partner *partners;
    char *stretch; /* This rank's data of this round. */
    sl_count stretch_bytes;
    bool has_window;
    struct sl_file_window window;
    int pieces_tag, data_tag;
    /* At distance d, a rank is the client of rank + d and the aggregator of rank - d. A group of
     * distances is traded at once, and is the same on all ranks. */
    int distance, group_size;
    char *inbox;
    size_t inbox_bytes;
};

static void begin_round(struct sl_two_phase *run);
static void begin_group(struct sl_two_phase *run);

static size_t pieces_bytes(struct sl_share share)
{
    return share.pieces * sizeof(struct sl_file_piece);
}

static size_t parcel_bytes(struct sl_share share)
{
    return pieces_bytes(share) + SL_ROUND_UP(share.bytes, sizeof(struct sl_file_piece));
}

static int aggregator_of(const struct sl_file *file, sl_count window)
{
    return file->roster.ranks[window % file->hints.aggregator_count];
}

/* Lists this rank's pieces in the round's windows, and returns the offset of the next byte. */
static sl_count list_shares(struct sl_two_phase *run)
{
    struct sl_file_access *access = run->access;
    const struct sl_file *file = access->file;
    sl_count window_bytes = file->hints.window_bytes;
    sl_count reach = sl_stage_reach(&access->stage, SL_MAX(STAGE_BYTES, window_bytes));
    reach = SL_MIN(reach, SL_WINDOW_LIMIT);
    sl_count least = run->range.first / window_bytes, end = least + file->hints.aggregator_count;
    while (run->stretch_bytes < access->stage.bytes - access->stage.done) {
        sl_count position = sl_access_position(access) + run->stretch_bytes;
        sl_count offset = sl_tiling_offset(&file->view.tiling, position),
                 window = offset / window_bytes;
        if (offset >= run->range.end)
            break;
        if (window < least || window >= end || run->stretch_bytes == reach)
            return offset;

        int aggregator = aggregator_of(file, window);
        run->partners[aggregator].first_piece = access->pieces.count;
        run->partners[aggregator].first_byte = (uint32_t)run->stretch_bytes;
        sl_count origin = window * window_bytes;
        struct sl_file_range bounds = {origin,
                                       origin + SL_MIN(window_bytes, run->range.end - origin)};
        run->told[aggregator].share = sl_tiling_list(
            &file->view.tiling, position, reach - run->stretch_bytes, bounds, &access->pieces);
        run->stretch_bytes += run->told[aggregator].share.bytes;
        least = window + 1;
    }
    return NOTHING_LEFT;
}

static void write_notes(struct sl_two_phase *run)
{
    struct sl_file_access *access = run->access;
    memset(run->told, 0, (size_t)run->comm->size * sizeof *run->told);
    access->pieces.count = 0;
    run->stretch_bytes = 0;
    sl_count next = sl_access_is_over(access) ? NOTHING_LEFT : list_shares(run), largest = 0;
    if (run->stretch_bytes > 0)
        sl_failure_keep(&access->failure,
                        sl_stage_begin(&access->stage, run->stretch_bytes, &run->stretch));
    if (access->failure.status != SL_OK) {
        memset(run->told, 0, (size_t)run->comm->size * sizeof *run->told);
        run->stretch_bytes = 0;
    }
    for (int rank = 0; rank < run->comm->size; rank++)
        largest = SL_MAX(largest, (sl_count)parcel_bytes(run->told[rank].share));
    for (int rank = 0; rank < run->comm->size; rank++) {
        run->told[rank].next = next;
        run->told[rank].largest = largest;
    }
}

static sl_count own_origin(const struct sl_two_phase *run)
{
    const struct sl_file *file = run->access->file;
    sl_count window = run->range.first / file->hints.window_bytes;
    while (aggregator_of(file, window) != run->comm->rank)
        window++;
    return window * file->hints.window_bytes;
}

static void read_notes(struct sl_two_phase *run)
{
    struct sl_share all = {.first = UINT32_MAX};
    sl_count next = NOTHING_LEFT, largest = 1;
    for (const struct note *note = run->heard; note < run->heard + run->comm->size; note++) {
        next = SL_MIN(next, note->next);
        largest = SL_MAX(largest, note->largest);
        if (note->share.bytes > 0) {
            all.first = SL_MIN(all.first, note->share.first);
            all.end = SL_MAX(all.end, note->share.end);
            all.grain |= note->share.grain;
        }
    }
    run->has_window = all.end > 0;
    if (run->has_window) {
        unsigned depth = sl_engine_step_out();
        sl_window_open(&run->window, run->access, own_origin(run), all);
        sl_engine_step_in(depth);
    }
    run->range.first = next;
    run->pieces_tag = sl_begin_collective(run->comm);
    run->data_tag = sl_begin_collective(run->comm);
    run->distance = 1;
    run->group_size = (int)SL_MAX(INBOX_BYTES / largest, 1);
    run->step = begin_group;
}

static struct parcel own_parcel(const struct sl_two_phase *run, int aggregator)
{
    const struct partner *partner = &run->partners[aggregator];
    return (struct parcel){run->access->pieces.items + partner->first_piece,
                           run->stretch + partner->first_byte};
}

static void end_round(struct sl_two_phase *run)
{
    struct sl_file_access *access = run->access;
    unsigned depth = sl_engine_step_out();
    struct sl_share own = run->told[run->comm->rank].share;
    if (own.bytes > 0) {
        struct parcel parcel = own_parcel(run, run->comm->rank);
        sl_window_serve(&run->window, run->way, parcel.pieces, own.pieces, parcel.data);
    }
    if (run->has_window && run->way == SL_WRITING)
        sl_window_write(&run->window, access);
    if (run->stretch_bytes > 0)
        sl_failure_keep(&access->failure, sl_stage_end(&access->stage, run->stretch_bytes));
    sl_engine_step_in(depth);
    run->step = run->range.first == NOTHING_LEFT ? NULL : begin_round;
}

static int group_end(const struct sl_two_phase *run)
{
    return run->distance + SL_MIN(run->group_size, run->comm->size - run->distance);
}

static int client_at(const struct sl_two_phase *run, int distance)
{
    return (run->comm->rank - distance + run->comm->size) % run->comm->size;
}

static void serve_group(struct sl_two_phase *run)
{
    for (int end = group_end(run); run->distance < end; run->distance++) {
        int client = client_at(run, run->distance);
        struct sl_share share = run->heard[client].share;
        struct parcel parcel = run->partners[client].parcel;
        if (share.bytes == 0)
            continue;
        sl_window_serve(&run->window, run->way, parcel.pieces, share.pieces, parcel.data);
        if (run->way == SL_READING)
            sl_batch_send(&run->transfers, parcel.data, share.bytes, SL_BYTE, client, run->data_tag,
                          run->comm);
    }
    run->step = begin_group;
}

static void expect_clients(struct sl_two_phase *run)
{
    size_t bytes = 0;
    for (int distance = run->distance; distance < group_end(run); distance++)
        bytes += parcel_bytes(run->heard[client_at(run, distance)].share);
    if (bytes > run->inbox_bytes) {
        free(run->inbox);
        run->inbox = sl_alloc(run->inbox_bytes = bytes);
    }

    char *place = run->inbox;
    for (int distance = run->distance; distance < group_end(run); distance++) {
        int client = client_at(run, distance);
        struct sl_share share = run->heard[client].share;
        if (share.bytes == 0)
            continue;
        struct parcel parcel = {(struct sl_file_piece *)place, place + pieces_bytes(share)};
        run->partners[client].parcel = parcel;
        place += parcel_bytes(share);
        sl_batch_receive(run->way == SL_READING ? &run->orders : &run->transfers, parcel.pieces,
                         (sl_count)pieces_bytes(share), SL_BYTE, client, run->pieces_tag,
                         run->comm);
        if (run->way == SL_WRITING)
            sl_batch_receive(&run->transfers, parcel.data, share.bytes, SL_BYTE, client,
                             run->data_tag, run->comm);
    }
}

static void visit_aggregator(struct sl_two_phase *run, int aggregator)
{
    struct sl_share share = run->told[aggregator].share;
    if (share.bytes == 0)
        return;
    struct parcel parcel = own_parcel(run, aggregator);
    sl_batch_send(&run->transfers, parcel.pieces, (sl_count)pieces_bytes(share), SL_BYTE,
                  aggregator, run->pieces_tag, run->comm);
    if (run->way == SL_WRITING)
        sl_batch_send(&run->transfers, parcel.data, share.bytes, SL_BYTE, aggregator, run->data_tag,
                      run->comm);
    else
        sl_batch_receive(&run->transfers, parcel.data, share.bytes, SL_BYTE, aggregator,
                         run->data_tag, run->comm);
}

static void begin_group(struct sl_two_phase *run)
{
    if (run->distance == run->comm->size) {
        end_round(run);
        return;
    }
    expect_clients(run);
    for (int distance = run->distance; distance < group_end(run); distance++)
        visit_aggregator(run, (run->comm->rank + distance) % run->comm->size);
    run->step = serve_group;
}

static void begin_round(struct sl_two_phase *run)
{
    unsigned depth = sl_engine_step_out();
    write_notes(run);
    sl_engine_step_in(depth);
    sl_batch_operate(&run->transfers,
                     sl_alltoall_of(run->told, sizeof(struct note), SL_BYTE, run->heard,
                                    sizeof(struct note), SL_BYTE, run->comm));
    run->step = read_notes;
}

struct sl_two_phase *sl_two_phase_new(struct sl_file_access *access, struct sl_file_range range,
                                      struct sl_chore *chore)
{
    struct sl_two_phase *run = sl_alloc(sizeof *run);
    size_t size = (size_t)access->file->comm->size;
    *run = (struct sl_two_phase){.step = begin_round,
                                 .transfers.then = chore,
                                 .orders.then = chore,
                                 .access = access,
                                 .comm = access->file->comm,
                                 .way = access->stage.data.way,
                                 .range = range,
                                 .told = sl_alloc(size * sizeof(struct note)),
                                 .heard = sl_alloc(size * sizeof(struct note)),
                                 .partners = sl_alloc_zeroed(size, sizeof(struct partner))};
    return run;
}

const struct sl_batch *sl_two_phase_step(struct sl_two_phase *run)
{
    run->step(run);
    if (run->step)
        return run->step == serve_group && run->way == SL_READING ? &run->orders : &run->transfers;
    sl_window_free(&run->window);
    free(run->inbox);
    free(run->partners);
    free(run->heard);
    free(run->told);
    free(run);
    return NULL;
}
