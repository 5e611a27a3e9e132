/* Splitting by type. The ranks are really bound, to two CPUs that hwloc is told are two cores of
 * one package. Where the test may use only one CPU, that is a machine of one core. */
#include "mpi/comm/support.h"

#include <dirent.h>
#include <dlfcn.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char resource_key[] = "mpi_hw_resource_type";
static const struct members nobody;
static int cpus[2], cpu_count;

static void bind_threads(const cpu_set_t *set)
{
    DIR *threads = opendir("/proc/self/task");
    CHECK(threads);
    for (struct dirent *entry; (entry = readdir(threads));)
        if (entry->d_name[0] != '.')
            sched_setaffinity((pid_t)strtol(entry->d_name, NULL, 10), sizeof *set, set);
    closedir(threads);
}

static void bind_to(int first, int last)
{
    cpu_set_t set;
    CPU_ZERO(&set);
    for (int i = first; i <= last; i++)
        CPU_SET(cpus[i % cpu_count], &set);
    bind_threads(&set);
}

/* Before the library has a thread that could be reading the environment. */
__attribute__((constructor)) static void describe_machine(void)
{
    cpu_set_t own, allowed;
    memset(&allowed, 0xff, sizeof allowed);
    sched_getaffinity(0, sizeof own, &own);
    sched_setaffinity(0, sizeof allowed, &allowed);
    sched_getaffinity(0, sizeof allowed, &allowed);
    sched_setaffinity(0, sizeof own, &own);
    for (int cpu = 0; cpu < CPU_SETSIZE && cpu_count < 2; cpu++)
        if (CPU_ISSET(cpu, &allowed))
            cpus[cpu_count++] = cpu;
    char machine[96];
    if (cpu_count == 2)
        snprintf(machine, sizeof machine, "pack:1 l3:1 l2:2 core:1 pu:1(indexes=%d,%d)", cpus[0],
                 cpus[1]);
    else
        snprintf(machine, sizeof machine, "pack:1 l3:1 l2:1 core:1 pu:1(indexes=%d)", cpus[0]);
    setenv("HWLOC_SYNTHETIC", machine, 1);
    setenv("HWLOC_THISSYSTEM", "1", 1);
    setenv("HWLOC_PLUGINS_PATH", "", 1);
}

/* Those of the members that are on this rank's host. Collective. */
static struct members here(struct members members)
{
    static char names[MAX_RANKS][MPI_MAX_PROCESSOR_NAME];
    int length;
    MPI_Get_processor_name(names[rank], &length);
    MPI_Allgather(MPI_IN_PLACE, 0, MPI_CHAR, names, sizeof *names, MPI_CHAR, WORLD);
    struct members found = {0};
    for (int i = 0; i < members.count; i++)
        if (strcmp(names[members.ranks[i]], names[rank]) == 0)
            add_member(&found, members.ranks[i]);
    return found;
}

static MPI_Comm split_by(MPI_Comm comm, int type, const char *key, const char *value)
{
    MPI_Comm part;
    MPI_Info info = info_with(key, value);
    MPI_Comm_split_type(comm, type, 0, info, &part);
    MPI_Info_free(&info);
    return part;
}

JOB_TEST(a_split_by_host_does_not_open_hwloc)
{
    MPI_Comm both = evens_and_odds(), part;
    MPI_Comm_split_type(WORLD, MPI_COMM_TYPE_SHARED, -rank, MPI_INFO_NULL, &part);
    check_and_free(part, reversed(here(every(1, 0))));
    MPI_Comm_split_type(WORLD, rank % 2 ? MPI_COMM_TYPE_SHARED : MPI_UNDEFINED, 0, MPI_INFO_NULL,
                        &part);
    check_and_free(part, here(rank % 2 ? every(2, 1) : nobody));
    MPI_Comm_split_type(both, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &part);
    check_and_free(part, here(every(2, 1 - rank % 2)));
    check_and_free(split_by(WORLD, MPI_COMM_TYPE_HW_GUIDED, resource_key, "mpi_shared_memory"),
                   here(every(1, 0)));
    check_and_free(split_by(WORLD, MPI_COMM_TYPE_HW_GUIDED, resource_key, "rack"), nobody);
    check_and_free(split_by(WORLD, MPI_COMM_TYPE_HW_GUIDED, "other", "core"), nobody);
    CHECK(!dlopen("libhwloc.so.15", RTLD_NOW | RTLD_NOLOAD));
    MPI_Comm_free(&both);
}

JOB_TEST(a_guided_split_follows_the_bindings)
{
    static const char *const cores[] = {"hwloc://Core", " core ", "HWLOC://l2cache", "hwthread"};
    bind_to(rank, rank);
    for (int i = 0; i < 4; i++)
        check_and_free(split_by(WORLD,
                                i % 2 ? MPI_COMM_TYPE_HW_GUIDED : MPI_COMM_TYPE_RESOURCE_GUIDED,
                                resource_key, cores[i]),
                       here(every(cpu_count, rank % cpu_count)));
    check_and_free(split_by(WORLD, MPI_COMM_TYPE_HW_GUIDED, resource_key, "Die"), nobody);

    bool roams = rank % 2 && cpu_count == 2;
    bind_to(0, roams);
    check_and_free(split_by(WORLD, MPI_COMM_TYPE_HW_GUIDED, resource_key, "Core"),
                   here(roams ? nobody : every(cpu_count, 0)));
    check_and_free(split_by(WORLD, MPI_COMM_TYPE_HW_GUIDED, resource_key, "NUMANode"),
                   here(every(1, 0)));

    MPI_Info info;
    MPI_Get_hw_resource_info(&info);
    CHECK(strcmp(value_in(info, "hwloc://Package"), "true") == 0);
    CHECK(strcmp(value_in(info, "hwloc://Core"), roams ? "false" : "true") == 0);
    CHECK(strcmp(value_in(info, "hwloc://Die"), "") == 0);
    MPI_Info_free(&info);
    bind_to(0, 1);
}

JOB_TEST(unguided_splits_descend_until_nothing_parts_the_ranks)
{
    static const char *const names[] = {"hwloc://Machine", "hwloc://Core", ""};
    const struct members levels[] = {here(every(1, 0)), here(every(cpu_count, rank % cpu_count)),
                                     nobody};
    MPI_Comm comm;
    MPI_Comm_dup(WORLD, &comm);
    bind_to(rank, rank);
    for (int level = 0, count = size; level < 3; level++) {
        if (levels[level].count == count)
            continue;
        MPI_Comm part;
        MPI_Info info = info_with("other", "key");
        MPI_Comm_split_type(comm, MPI_COMM_TYPE_HW_UNGUIDED, 0, info, &part);
        CHECK(strcmp(value_in(info, resource_key), names[level]) == 0);
        MPI_Info_free(&info);
        MPI_Comm_free(&comm);
        comm = part;
        count = levels[level].count;
        if (count > 0)
            check_peers(comm, levels[level]);
    }
    CHECK(comm == MPI_COMM_NULL);
    bind_to(0, 1);
}

JOB_TEST(a_session_splits_by_process_set)
{
    MPI_Session session;
    MPI_Group group;
    MPI_Comm comm, part;
    const int type = MPI_COMM_TYPE_RESOURCE_GUIDED;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "sets", MPI_INFO_NULL, MPI_ERRORS_RETURN, &comm);
    check_and_free(split_by(comm, type, "mpi_pset_name", "mpi://WORLD"), every(1, 0));
    check_and_free(split_by(comm, type, "mpi_pset_name", "mpi://SELF"), every(size, rank));
    check_and_free(split_by(comm, type, "mpi_pset_name", "app://none"), nobody);
    check_and_free(split_by(WORLD, type, "mpi_pset_name", "mpi://WORLD"), nobody);

    MPI_Info info = info_with("mpi_pset_name", "mpi://WORLD");
    MPI_Info_set(info, resource_key, "Core");
    CHECK_ERROR(MPI_Comm_split_type(comm, type, 0, info, &part), MPI_ERR_INFO, "has both");
    CHECK_ERROR(MPI_Comm_split_type(comm, 99, 0, info, &part), MPI_ERR_ARG, "split_type is 99");
    MPI_Info_free(&info);
    MPI_Comm_free(&comm);
    MPI_Group_free(&group);
    MPI_Session_finalize(&session);
}
