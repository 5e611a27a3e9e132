/* Windows.
 *
 * An origin reaches a target's memory directly if it has that memory mapped and shared memory
 * carries their messages; otherwise by messages (protocol.h). It takes a target's lock directly if
 * they share a control block, whichever way the data goes. */
#ifndef SL_MPI_RMA_WINDOW_H
#define SL_MPI_RMA_WINDOW_H
#include "base/list.h"
#include "mpi/comm/comm.h"
#include "mpi/rma/lock.h"
#include "transport/shm/region.h"

/* What the members on one host share about each of them. It starts zeroed. */
struct sl_control {
    _Alignas(2 * SL_CACHE_LINE) struct sl_lock lock;
    _Atomic bool has_sleepers;     /* Whom a release must wake. */
    _Atomic uint32_t borne_claims; /* That came by message, and wait at this member. */
    _Alignas(2 * SL_CACHE_LINE) _Atomic bool is_guarded; /* These two are update.c's. */
    _Alignas(2 * SL_CACHE_LINE) _Atomic int updating;
};

enum sl_hold { SL_NOT_HELD, SL_HOLD_SOUGHT, SL_HELD, SL_HOLD_LOST };

/* A member, as this rank sees it. */
struct sl_target {
    char *base; /* NULL unless its memory is mapped here. */
    sl_count bytes, unit;
    struct sl_control *control; /* NULL unless it is shared, or this rank's own. */
    bool is_direct;
    bool is_open;      /* To operations, by a lock or MPI_Win_start. */
    uint8_t hold;      /* This rank's, on its lock: enum sl_hold. */
    uint8_t lock_type; /* Of that hold. */
    int peer;
    uint32_t index; /* Of the window, in its process. */
    uint32_t posts; /* That it has made to this rank, less the starts that have used them. */
    /* Memory that it had before the window is mapped from here, when it is first used. */
    int64_t place;
    struct sl_region *view;
    struct sl_rma_channel *channel; /* origin.c's, from the first message on. */
    bool was_refused;               /* As an origin, and has not been told. */
    sl_count refused_offset;
};

enum sl_epoch { SL_NO_EPOCH, SL_FENCED, SL_STARTED, SL_LOCKED, SL_LOCKED_ALL };

struct sl_win {
    struct sl_object object;
    struct sl_errors errors;
    struct sl_attributes attributes;
    struct sl_name name;
    struct sl_info *hints;
    struct sl_comm *comm; /* Private. */
    struct sl_target *targets;
    struct sl_traced_win *traced; /* What a trace keeps of it, or NULL. The window frees it. */

    void *base;
    sl_count size, disp_unit;
    enum sl_win_flavor flavor;
    int shown_unit, shown_flavor; /* What those attributes point at, in the ABI's form. */
    bool has_messages;            /* Some operations, from or to this rank, are not direct. */
    struct sl_region *region; /* The host's controls, and then any memory that they allocated. */
    struct sl_control *controls;
    int control_count;
    struct sl_ranges attached;
    size_t empty_attachments;

    /* As an origin. */
    enum sl_epoch epoch;
    bool is_open_to_all;
    bool is_used; /* By an operation, since the last fence. */
    int lock_count;
    struct sl_group *started;
    unsigned quiet_calls; /* See sl_win_attend. */
    struct {
        struct sl_list all; /* Oldest first. */
        uint64_t issued;
        size_t count;
    } operations;               /* Those that go by messages, until they are locally complete. */
    struct sl_list unconfirmed; /* Channels whose last operation will get no reply. */
    int refuser;                /* A rank whose refusal is to be reported, or SL_UNDEFINED. */
    sl_count refused_offset;

    /* As a target. */
    bool is_posted;
    int completions_due;
    struct sl_list borne_claims;
};

extern struct sl_table sl_wins;

static inline struct sl_target *sl_win_self(const struct sl_win *win)
{
    return &win->targets[win->comm->rank];
}

static inline int sl_target_rank(const struct sl_win *win, const struct sl_target *target)
{
    return (int)(target - win->targets);
}

/* Sets the base of a direct target that has bytes and no base yet. */
sl_status sl_target_map(struct sl_target *target);

/* True if these bytes, counted from its base, are all in this rank's part of the window. */
bool sl_win_holds(const struct sl_win *win, sl_count offset, sl_count bytes);

/* SL_ERR_RMA_SYNC, naming the epoch, if an access epoch is open. A fence's counts once it is used,
 * unless `ends_fence`. */
sl_status sl_win_require_no_access(const struct sl_win *win, bool ends_fence);

/* The same, and for an exposure epoch too. */
sl_status sl_win_require_at_most_fenced(const struct sl_win *win);

/* Orders this process's earlier loads and stores before its later ones. Programs poll a window with
 * the calls that use this, so it also keeps messages moving, and gives way on a crowded host. */
void sl_win_attend(struct sl_win *win);

/* Keeps the hints that can be given only when a window is made, and then as sl_win_set_info. */
void sl_win_open_hints(struct sl_win *win, const struct sl_info *info);

/* Frees a window that no member will use again. */
void sl_win_destroy(struct sl_win *win);

#endif
