#include "windows.h"

#include <stdlib.h>
#include <string.h>

/* So that the windows' users are checked with the agent and with threads of their own. */
int job_thread_level(void)
{
    return MPI_THREAD_MULTIPLE;
}

bool job_has_one_host(void)
{
    MPI_Comm host;
    int host_size;
    MPI_Comm_split_type(WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
    MPI_Comm_size(host, &host_size);
    MPI_Comm_free(&host);
    return host_size == size;
}

MPI_Group group_of(int member)
{
    MPI_Group world, group;
    MPI_Comm_group(WORLD, &world);
    MPI_Group_incl(world, 1, &member, &group);
    MPI_Group_free(&world);
    return group;
}

static void open_window(struct window *w)
{
    if (w->kind == OVER_MALLOC || w->kind == DYNAMIC)
        w->base = malloc((size_t)w->bytes);
    else if (w->kind == OVER_ALLOC_MEM)
        MPI_Alloc_mem(w->bytes, MPI_INFO_NULL, &w->base);

    MPI_Aint start = 0;
    if (w->kind == ALLOCATED) {
        MPI_Win_allocate(w->bytes, 1, MPI_INFO_NULL, WORLD, &w->base, &w->win);
    } else if (w->kind == SHARED) {
        MPI_Win_allocate_shared(w->bytes, 1, MPI_INFO_NULL, WORLD, &w->base, &w->win);
    } else if (w->kind == DYNAMIC) {
        MPI_Win_create_dynamic(MPI_INFO_NULL, WORLD, &w->win);
        MPI_Win_attach(w->win, w->base, w->bytes);
        MPI_Get_address(w->base, &start);
    } else {
        MPI_Win_create(w->base, w->bytes, 1, MPI_INFO_NULL, WORLD, &w->win);
    }
    CHECK(w->base);
    memset(w->base, 0, (size_t)w->bytes);
    MPI_Allgather(&start, 1, MPI_AINT, w->starts, 1, MPI_AINT, WORLD);
}

void on_each_kind(MPI_Aint bytes, void (*test)(const struct window *window))
{
    struct window w = {.bytes = bytes,
                       .starts = calloc((size_t)size, sizeof *w.starts),
                       .left = (rank + size - 1) % size,
                       .right = (rank + 1) % size};
    for (w.kind = 0; w.kind < WINDOW_KINDS; w.kind++) {
        if (w.kind == SHARED && !job_has_one_host())
            continue;
        open_window(&w);
        test(&w);
        MPI_Win_free(&w.win);
        CHECK(w.win == MPI_WIN_NULL);
        if (w.kind == OVER_MALLOC || w.kind == DYNAMIC)
            free(w.base);
        else if (w.kind == OVER_ALLOC_MEM)
            MPI_Free_mem(w.base);
    }
    free(w.starts);
}
