/* Where windows' memory lies, and what a window tells of itself. */
#include "support/random.h"
#include "windows.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static MPI_Info info_of(const char *key, const char *value)
{
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, key, value);
    return info;
}

static bool has_hint(MPI_Win win, const char *key, const char *wanted)
{
    MPI_Info info;
    char value[64] = "";
    int found;
    MPI_Win_get_info(win, &info);
    MPI_Info_get_string(info, key, &(int){sizeof value}, value, &found);
    MPI_Info_free(&info);
    return strcmp(value, wanted) == 0;
}

JOB_TEST(shared_memory_is_contiguous_and_loadable)
{
    MPI_Comm host;
    MPI_Win win;
    int host_rank, host_size, unit;
    char *own, *next, *base;
    MPI_Aint bytes;
    MPI_Comm_split_type(WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
    MPI_Comm_rank(host, &host_rank);
    MPI_Comm_size(host, &host_size);
    MPI_Win_allocate_shared(host_rank, host_rank + 1, MPI_INFO_NULL, host, &own, &win);
    MPI_Comm_free(&host);
    memset(own, host_rank, (size_t)host_rank);
    MPI_Win_fence(0, win);
    MPI_Win_shared_query(win, MPI_PROC_NULL, &bytes, &unit, &next);
    CHECK_EQUAL(bytes, host_size > 1);
    for (int member = 0; member < host_size; next += member++) {
        MPI_Win_shared_query(win, member, &bytes, &unit, &base);
        CHECK(bytes == member && unit == member + 1 && base == next);
        CHECK(member == 0 || base[member - 1] == member);
    }
    MPI_Win_free(&win);
}

JOB_TEST(shared_memory_with_gaps_is_aligned_or_absent)
{
    MPI_Info info = info_of("alloc_shared_noncontig", "true");
    MPI_Win win;
    char *own, *base;
    MPI_Aint bytes;
    if (job_has_one_host()) {
        MPI_Win_allocate_shared(rank, 1, info, WORLD, &own, &win);
        CHECK(rank == 0 ? !own : own && (uintptr_t)own % 64 == 0);
        MPI_Win_shared_query(win, 0, &bytes, &(int){0}, &base);
        CHECK(bytes == 0 && !base);
        MPI_Win_free(&win);
    }
    MPI_Info_free(&info);
}

static void query_the_neighbour(const struct window *w)
{
    int *base, unit;
    MPI_Aint bytes;
    bool is_near = job_has_one_host() && !getenv("SLUICE_TRANSPORT");
    *(int *)w->base = rank;
    MPI_Win_fence(0, w->win);
    MPI_Win_shared_query(w->win, w->right, &bytes, &unit, &base);
    if (w->kind == DYNAMIC || (w->kind == OVER_MALLOC && size > 1))
        CHECK(bytes == 0 && !base);
    else if (is_near || w->kind == SHARED || bytes > 0)
        CHECK(bytes == w->bytes && *base == w->right);

    MPI_Group group, world;
    int comparison;
    MPI_Win_get_group(w->win, &group);
    MPI_Comm_group(WORLD, &world);
    MPI_Group_compare(group, world, &comparison);
    CHECK_EQUAL(comparison, MPI_IDENT);
    MPI_Group_free(&group);
    MPI_Group_free(&world);
}

JOB_TEST(any_window_can_be_queried)
{
    on_each_kind(sizeof(int), query_the_neighbour);
}

JOB_TEST(memory_is_aligned_as_asked)
{
    static const char *const alignments[] = {"256", "2097152"};
    for (int i = 0; i < 2; i++) {
        MPI_Info info = info_of("mpi_minimum_memory_alignment", alignments[i]);
        uintptr_t alignment = strtoul(alignments[i], NULL, 10);
        char *memory, *base;
        MPI_Win win;
        MPI_Alloc_mem(10, info, &memory);
        MPI_Win_allocate(10, 1, info, WORLD, &base, &win);
        CHECK((uintptr_t)memory % alignment == 0 && (uintptr_t)base % alignment == 0);
        memory[9] = base[9] = 1;
        MPI_Win_free(&win);
        MPI_Free_mem(memory);
        MPI_Info_free(&info);
    }
}

JOB_TEST(allocations_never_overlap)
{
    enum { BLOCKS = 200 };
    uint64_t seed = (uint64_t)rank;
    struct {
        int *start;
        int last;
    } blocks[BLOCKS] = {0};
    for (int step = 0; step < 5 * BLOCKS; step++) {
        int i = random_below(&seed, BLOCKS);
        CHECK(!blocks[i].start ||
              (blocks[i].start[0] == i && blocks[i].start[blocks[i].last] == i));
        MPI_Free_mem(blocks[i].start);
        blocks[i].last = random_below(&seed, 1 << (i % 2 ? 3 : random_below(&seed, 20)));
        MPI_Alloc_mem((blocks[i].last + 1) * (MPI_Aint)sizeof(int), MPI_INFO_NULL,
                      &blocks[i].start);
        blocks[i].start[0] = blocks[i].start[blocks[i].last] = i;
    }
    for (int i = 0; i < BLOCKS; i++)
        MPI_Free_mem(blocks[i].start);
}

/* Each generation finds its parent's number, and leaves its own. */
static bool descendants_keep_their_writes(int *number, int generation)
{
    *number = generation;
    if (generation == 3)
        return true;
    pid_t child = fork();
    if (child == 0)
        _exit(*number != generation || !descendants_keep_their_writes(number, generation + 1));
    int status = -1;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0 && *number == generation;
}

JOB_TEST(a_forked_child_cannot_change_allocated_memory)
{
    int *number;
    MPI_Alloc_mem(sizeof *number, MPI_INFO_NULL, &number);
    CHECK(descendants_keep_their_writes(number, 1));
    MPI_Free_mem(number);
}

JOB_TEST(a_limit_on_files_leaves_only_shared_windows_out)
{
    struct rlimit before;
    int *base;
    MPI_Win win;
    bool has_neighbours = size > 1 && job_has_one_host();
    getrlimit(RLIMIT_FSIZE, &before);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1 << 20, before.rlim_max});
    MPI_Win_allocate(sizeof *base, sizeof *base, MPI_INFO_NULL, WORLD, &base, &win);
    MPI_Win_fence(0, win);
    MPI_Put(&rank, 1, MPI_INT, (rank + 1) % size, 0, 1, MPI_INT, win);
    MPI_Win_fence(0, win);
    CHECK_EQUAL(*base, (rank + size - 1) % size);
    MPI_Win_free(&win);
    job_return_errors();
    if (has_neighbours)
        CHECK_ERROR(MPI_Win_allocate_shared(1, 1, MPI_INFO_NULL, WORLD, &base, &win),
                    MPI_ERR_NO_MEM, "ulimit -f");
    setrlimit(RLIMIT_FSIZE, &before);
}

JOB_TEST(hints_are_kept_if_they_can_be_read)
{
    MPI_Win win;
    MPI_Info info = info_of("no_locks", " TRUE");
    MPI_Info_set(info, "accumulate_ordering", "raw,sideways");
    MPI_Info_set(info, "unheard_of", "1");
    MPI_Win_create(NULL, 0, 1, info, WORLD, &win);
    CHECK(has_hint(win, "no_locks", "true") && has_hint(win, "same_size", "false"));
    CHECK(has_hint(win, "accumulate_ordering", "rar,raw,war,waw"));
    CHECK(has_hint(win, "unheard_of", ""));
    MPI_Info_free(&info);
    info = info_of("accumulate_ordering", "RAW, waw");
    MPI_Win_set_info(win, info);
    CHECK(has_hint(win, "no_locks", "true") && has_hint(win, "accumulate_ordering", "RAW, waw"));
    MPI_Info_free(&info);
    MPI_Win_free(&win);
}
