/* The target's side of operations that go by messages. */
#include "base/copy.h"
#include "base/memory.h"
#include "mpi/rma/map.h"
#include "mpi/rma/protocol.h"
#include "mpi/rma/update.h"
#include "stream/flow.h"

#include <stdlib.h>

/* A piece, from its head's arrival until its reply has gone. */
struct job {
    struct sl_piece piece;
    struct sl_win *win;
    struct sl_target *origin;
    int peer;
    bool is_kept; /* As flow control counts it. */
    struct sl_sink sink;
    struct sl_parcel parcel;
    char *fetched;
    char space[]; /* For a body that comes in chunks, and then for what is fetched. */
};

static void keep(struct job *job)
{
    if (job->piece.has_credit && !job->is_kept) {
        sl_flow_keep(job->peer, sl_piece_cost(&job->piece));
        sl_count_up(SL_PACKETS_RECEIVED, 1);
    }
    job->is_kept = true;
}

/* A lock is released only now, as the replies ahead of its own may have been reading the window. */
static void finish(struct job *job)
{
    size_t cost = sl_piece_cost(&job->piece);
    sl_count_up(SL_PACKETS_RECEIVED, job->piece.has_credit && !job->is_kept);
    if (job->piece.has_credit && job->is_kept)
        sl_flow_release(job->peer, cost);
    else if (job->piece.has_credit)
        sl_flow_consume(job->peer, cost);
    else if (cost > 0)
        sl_pool_settle(&sl_pools[SL_PAYLOAD], job->peer, (int32_t)cost);
    if (job->piece.kind == SL_UNLOCK_SHARED)
        sl_release_borne_lock(job->win, SL_LOCK_SHARED);
    else if (job->piece.kind == SL_UNLOCK_EXCLUSIVE)
        sl_release_borne_lock(job->win, SL_LOCK_EXCLUSIVE);
    free(job);
}

static void finish_when_sent(struct sl_parcel *parcel)
{
    finish(SL_CONTAINER_OF(parcel, struct job, parcel));
}

static void reply(struct job *job, struct sl_body body)
{
    struct sl_target *origin = job->origin;
    struct sl_reply head = {origin->index, origin->was_refused, origin->refused_offset,
                            job->piece.bytes};
    origin->was_refused = false;
    if (sl_outbox_try_send(job->peer, SL_HANDLER_RMA_REPLY, &head, sizeof head, body.start,
                           body.bytes)) {
        finish(job);
        return;
    }
    keep(job);
    sl_parcel_address(&job->parcel, SL_HANDLER_RMA_REPLY, &head, sizeof head, body,
                      finish_when_sent);
    sl_outbox_send(job->peer, &job->parcel);
}

static bool holds(const void *win, sl_count offset, sl_count bytes)
{
    return sl_win_holds(win, offset, bytes);
}

/* The origin hears of a refusal with its next reply. */
static bool admit(const struct sl_win *win, struct sl_target *origin, const struct sl_map *map)
{
    if (map->code_bytes > 0 ? sl_map_check(map, holds, win) : holds(win, map->offset, map->bytes))
        return true;
    origin->was_refused = true;
    origin->refused_offset = map->offset;
    return false;
}

static void update(const struct job *job, const struct sl_map *map, const char *operands)
{
    static char values[SL_MOST_PIECE_BYTES];
    const struct sl_win *win = job->win;
    const struct sl_piece *piece = &job->piece;
    struct sl_control *control = sl_win_self(win)->control;
    size_t bytes = (size_t)piece->bytes;
    struct sl_update how = {&sl_predefined_ops[piece->op], &sl_predefined_datatypes[piece->element],
                            piece->kind == SL_SWAP ? operands + bytes : NULL};
    if (map->code_bytes == 0) {
        sl_update_run(win, control, &how, sl_displace(win->base, piece->offset), operands,
                      job->fetched, bytes);
        return;
    }
    sl_guard_enter(win, control);
    sl_map_move(map, win->base, values, SL_PACK);
    if (job->fetched)
        sl_copy(job->fetched, values, bytes);
    sl_update_combine(&how, values, operands, bytes);
    if (how.op != SL_NO_OP)
        sl_map_move(map, win->base, values, SL_UNPACK);
    sl_guard_leave(control);
}

/* Returns the data for the reply. */
static char *apply(const struct job *job, const struct sl_map *map, const char *data)
{
    void *base = job->win->base;
    if (sl_piece_is_streamed(&job->piece))
        return sl_displace(base, map->offset);
    if (job->piece.kind == SL_PUT)
        sl_map_move(map, base, (char *)data, SL_UNPACK);
    else if (job->piece.kind == SL_GET)
        sl_map_move(map, base, job->fetched, SL_PACK);
    else
        update(job, map, data);
    return job->fetched;
}

static void serve(struct job *job, const char *body)
{
    const struct sl_piece *piece = &job->piece;
    struct sl_map map = {(const unsigned char *)body, piece->map_bytes, piece->offset,
                         piece->bytes};
    struct sl_body answer = {0};
    if (piece->bytes > 0 && admit(job->win, job->origin, &map))
        answer = (struct sl_body){apply(job, &map, sl_displace(body, piece->map_bytes)),
                                  (size_t)piece->bytes, NULL};
    if (sl_has_reply(piece->kind))
        reply(job, answer);
    else
        finish(job);
}

static void serve_when_here(struct sl_sink *sink)
{
    struct job *job = SL_CONTAINER_OF(sink, struct job, sink);
    serve(job, job->space);
}

static void free_sink(struct sl_sink *sink)
{
    free(sink);
}

static struct sl_sink *put_straight(const struct sl_win *win, struct sl_target *origin,
                                    const struct sl_piece *piece, const void *whole_body)
{
    if (!admit(win, origin, &(struct sl_map){.offset = piece->offset, .bytes = piece->bytes}))
        return NULL;
    char *place = sl_displace(win->base, piece->offset);
    if (whole_body) {
        sl_copy(place, whole_body, (size_t)piece->bytes);
        return NULL;
    }
    struct sl_sink *sink = sl_alloc(sizeof *sink);
    *sink = (struct sl_sink){{place, (size_t)piece->bytes, NULL}, free_sink};
    return sink;
}

static bool is_well_formed(const struct sl_piece *piece, size_t body_bytes)
{
    size_t copies = piece->op == SL_OP_NO_OP ? 0 : piece->kind == SL_SWAP ? 2 : 1;
    return piece->kind <= SL_UNLOCK_EXCLUSIVE && piece->op < SL_PREDEFINED_OPS &&
           piece->element < SL_PREDEFINED_TYPES && piece->bytes >= 0 &&
           sl_piece_cost(piece) <= SL_MOST_PIECE_BYTES &&
           body_bytes == piece->map_bytes + copies * (size_t)piece->bytes;
}

struct sl_sink *sl_on_rma_piece(int peer, const void *head, const void *whole_body,
                                size_t body_bytes)
{
    const struct sl_piece *piece = head;
    struct sl_target *origin;
    struct sl_win *win = sl_win_named(peer, piece->window, &origin);
    if (!is_well_formed(piece, body_bytes))
        sl_die("rank %d sent a corrupt one-sided operation", peer);
    bool is_streamed = sl_piece_is_streamed(piece);
    if (is_streamed && piece->kind == SL_PUT)
        return put_straight(win, origin, piece, whole_body);

    size_t staged_bytes = whole_body ? 0 : body_bytes;
    size_t fetched_bytes = sl_has_reply(piece->kind) && !is_streamed ? (size_t)piece->bytes : 0;
    struct job *job = sl_alloc(sizeof *job + staged_bytes + fetched_bytes);
    *job = (struct job){.piece = *piece, .win = win, .origin = origin, .peer = peer};
    job->fetched = fetched_bytes > 0 ? job->space + staged_bytes : NULL;
    if (staged_bytes == 0) {
        serve(job, whole_body);
        return NULL;
    }
    keep(job);
    job->sink = (struct sl_sink){{job->space, staged_bytes, NULL}, serve_when_here};
    return &job->sink;
}
