#include "mpi/trace/objects.h"

#include "base/memory.h"
#include "mpi/rma/window.h"
#include "mpi/trace/trace.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

struct sl_numbering sl_traced_groups, sl_traced_comms;

static int compare(const void *first, const void *second)
{
    const struct sl_numbered *one = first, *other = second;
    if (one->bytes != other->bytes)
        return one->bytes < other->bytes ? -1 : 1;
    return memcmp(one->data, other->data, one->bytes);
}

struct sl_numbered *sl_number(struct sl_numbering *numbering, const void *data, size_t bytes)
{
    struct sl_numbered **found =
        tfind(&(struct sl_numbered){.bytes = bytes, .data = data}, &numbering->tree, compare);
    if (found)
        return *found;
    struct sl_numbered *item = sl_alloc(sizeof *item + bytes);
    *item = (struct sl_numbered){numbering->count, bytes, memcpy(item + 1, data, bytes), NULL};
    if (!tsearch(item, &numbering->tree, compare))
        sl_die_for_memory(0);
    if (numbering->count == numbering->room) {
        numbering->room = 2 * numbering->room + 1;
        numbering->each = sl_resize(numbering->each, numbering->room, sizeof(struct sl_numbered *));
    }
    return numbering->each[numbering->count++] = item;
}

static void free_item(void *item)
{
    free(((struct sl_numbered *)item)->name);
    free(item);
}

void sl_numbering_clear(struct sl_numbering *numbering)
{
    tdestroy(numbering->tree, free_item);
    free(numbering->each);
    *numbering = (struct sl_numbering){0};
}

uint32_t sl_trace_group(const struct sl_group *group)
{
    if (!sl_is_tracing() || sl_group_has_outsiders(group))
        return SL_UNTRACED;
    int *peers = sl_alloc_zeroed((size_t)group->size, sizeof *peers);
    for (int rank = 0; rank < group->size; rank++)
        peers[rank] = sl_group_peer(group, rank);
    uint32_t number =
        sl_number(&sl_traced_groups, peers, (size_t)group->size * sizeof *peers)->number;
    free(peers);
    return number;
}

static const struct sl_win *window_of(const struct sl_comm *comm)
{
    bool is_windows = comm->acts_for && comm->acts_for->kind == SL_WIN_OBJECT;
    return is_windows ? SL_CONTAINER_OF(comm->acts_for, struct sl_win, errors) : NULL;
}

static uint32_t number_comm(struct sl_comm *comm)
{
    if (sl_group_has_outsiders(sl_comm_all(comm)->group))
        return SL_UNTRACED;
    struct sl_traced_comm traced = {
        comm->context, {sl_trace_group(comm->group), SL_UNTRACED}, window_of(comm) != NULL};
    if (sl_comm_is_inter(comm)) {
        bool is_first = sl_comm_is_local_first(comm);
        traced.groups[!is_first] = traced.groups[0];
        traced.groups[is_first] = sl_trace_group(comm->remote);
    }
    return sl_number(&sl_traced_comms, &traced, sizeof traced)->number;
}

static const char *name_of(const struct sl_comm *comm)
{
    const struct sl_win *win = window_of(comm);
    if (win || comm->name.text)
        return win ? win->name.text : comm->name.text;
    return sl_comm_predefined_name(comm);
}

uint32_t sl_trace_comm(struct sl_comm *comm)
{
    if (!sl_is_tracing())
        return SL_UNTRACED;
    if (!comm->is_numbered)
        comm->trace_number = number_comm(comm);
    comm->is_numbered = true;
    if (comm->trace_number != SL_UNTRACED) {
        struct sl_numbered *item = sl_traced_comms.each[comm->trace_number];
        if (!item->name && name_of(comm))
            item->name = sl_copy_text(name_of(comm));
    }
    return comm->trace_number;
}
