/* The root opens a port and has an mpiexec start the children, which connect to it in MPI_Init. */
#include "mpi/dynamic/spawn.h"

#include "base/memory.h"
#include "boot/boot.h"
#include "boot/spawning.h"
#include "mpi/coll/coll.h"
#include "mpi/dynamic/children.h"
#include "mpi/dynamic/connect.h"
#include "mpi/dynamic/port.h"
#include "mpi/dynamic/soft.h"
#include "mpi/info/info.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct share {
    int asked, granted;
};

/* The root's arguments, and what it makes of them. */
struct order {
    int count;
    const char *const *commands;
    char **const *arguments; /* May be NULL, as may each. */
    const int *most;
    struct sl_info *const *infos;
    struct share *shares; /* For each program, once the counts have been checked. */
};

static sl_status settle_share(const struct order *order, int index)
{
    struct share *share = &order->shares[index];
    const char *soft = sl_info_find(order->infos[index], "soft");
    share->granted = share->asked;
    if (!order->commands[index])
        return sl_fail(SL_ERR_ARG, "command %d is NULL", index);
    if (soft && !sl_soft_choose(soft, share->asked, &share->granted))
        return sl_fail(SL_ERR_INFO_VALUE, "soft is '%.64s', not a list such as 1,4:16:4", soft);
    if (share->granted == 0)
        return sl_fail(SL_ERR_SPAWN, "soft is '%.64s', which allows no number from 1 to %d", soft,
                       share->asked);
    return SL_OK;
}

static sl_status settle_shares(struct order *order)
{
    if (order->count < 1)
        return sl_fail(SL_ERR_ARG, "count is %d, but must be at least 1", order->count);
    if (!order->commands || !order->most)
        return sl_fail(SL_ERR_ARG, "array_of_%s is NULL", order->most ? "commands" : "maxprocs");
    for (int i = 0; i < order->count; i++)
        if (order->most[i] < 1)
            return sl_fail(SL_ERR_ARG, "maxprocs is %d, but must be at least 1", order->most[i]);
    order->shares = sl_alloc_zeroed((size_t)order->count, sizeof *order->shares);
    for (int i = 0; i < order->count; i++)
        order->shares[i].asked = order->most[i];
    sl_status status = SL_OK;
    for (int i = 0; i < order->count && status == SL_OK; i++)
        status = settle_share(order, i);
    return status;
}

static void put_text(FILE *orders, const char *text)
{
    fprintf(orders, "%s%c", text ? text : "", '\0');
}

static void put_number(FILE *orders, int number)
{
    fprintf(orders, "%d%c", number, '\0');
}

static void put_program(FILE *orders, const struct order *order, int index)
{
    const struct sl_info *info = order->infos[index];
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): sl_fail never returns SL_OK.
    put_number(orders, order->shares[index].granted);
    put_text(orders, sl_info_find(info, "wdir"));
    put_text(orders, sl_info_find(info, "host"));
    put_text(orders, sl_info_find(info, "file"));

    char **arguments = order->arguments ? order->arguments[index] : NULL;
    int count = 0;
    while (arguments && arguments[count])
        count++;
    put_number(orders, 1 + count);
    put_text(orders, order->commands[index]);
    for (int i = 0; i < count; i++)
        put_text(orders, arguments[i]);

    const char *path = sl_info_find(info, "path"), *usual = getenv("PATH");
    put_number(orders, path != NULL);
    if (path)
        fprintf(orders, "PATH=%s:%s%c", path, usual ? usual : "/bin:/usr/bin", '\0');
}

/* A launcher may have bound this rank to a few CPUs, but not itself. */
static pid_t holder_of_cpus(void)
{
    return getenv("PMI_RANK") || getenv("PMIX_RANK") ? getppid() : getpid();
}

static sl_status start_children(const struct order *order, const char *port, int *launcher)
{
    char *bytes = NULL;
    size_t length;
    FILE *orders = open_memstream(&bytes, &length);
    if (!orders)
        return sl_fail(SL_ERR_NO_MEM, "no memory for the children's arguments");
    put_text(orders, port);
    put_number(orders, sl_job.universe_size);
    put_number(orders, holder_of_cpus());
    put_number(orders, order->count);
    for (int i = 0; i < order->count; i++)
        put_program(orders, order, i);
    sl_status status = fclose(orders) == 0
                           ? sl_children_start(bytes, length, launcher)
                           : sl_fail(SL_ERR_NO_MEM, "no memory for the children's arguments");
    free(bytes);
    return status;
}

/* At the root. Gives the sockets to the children's mpiexec and to their rank 0. */
static sl_status launch(struct order *order, int *launcher, int *fd)
{
    char port[SL_PORT_NAME_BYTES];
    sl_status status = settle_shares(order);
    if (status == SL_OK)
        status = sl_open_port(NULL, port);
    if (status != SL_OK)
        return status;
    status = start_children(order, port, launcher);
    if (status == SL_OK)
        status = sl_port_answer(port, *launcher, fd);
    sl_close_port(port);
    if (status == SL_OK || *launcher < 0)
        return status;
    sl_status cause = sl_children_give_up(*launcher);
    *launcher = -1;
    return cause != SL_OK ? cause : status;
}

/* Only the root knows how many there are. It frees the shares. */
static void write_codes(struct order *order, int root, struct sl_comm *comm, bool has_worked,
                        int *codes, int failed_code)
{
    int count = order->shares ? order->count : 0;
    sl_bcast(&count, sizeof count, SL_BYTE, root, comm);
    struct share *shares =
        order->shares ? order->shares : sl_alloc_zeroed((size_t)count, sizeof *shares);
    sl_bcast(shares, count * (sl_count)sizeof *shares, SL_BYTE, root, comm);
    for (int i = 0; codes && i < count; i++)
        for (int process = 0; process < shares[i].asked; process++)
            *codes++ = has_worked && process < shares[i].granted ? 0 : failed_code;
    free(shares);
}

static sl_status spawn(struct order *order, int root, struct sl_comm *comm, struct sl_comm **result,
                       int *codes, int failed_code)
{
    int launcher = -1, fd = -1;
    sl_status status = comm->rank == root ? launch(order, &launcher, &fd) : SL_OK;
    status = sl_meet_at_port(comm, root, status, fd, true, result);
    if (status == SL_ERR_PORT)
        status = sl_fail(SL_ERR_SPAWN, "the spawned processes have failed in MPI_Init");
    if (launcher >= 0 && status == SL_OK)
        sl_children_keep(launcher);
    else if (launcher >= 0)
        sl_children_give_up(launcher);
    write_codes(order, root, comm, status == SL_OK, codes, failed_code);
    return status;
}

sl_status sl_comm_spawn(const char *command, char **arguments, int most, struct sl_info *info,
                        int root, struct sl_comm *comm, struct sl_comm **result, int *codes,
                        int failed_code)
{
    struct order order = {1, &command, &arguments, &most, &info, NULL};
    return spawn(&order, root, comm, result, codes, failed_code);
}

sl_status sl_comm_spawn_multiple(int count, char **commands, char ***arguments, const int *most,
                                 struct sl_info *const *infos, int root, struct sl_comm *comm,
                                 struct sl_comm **result, int *codes, int failed_code)
{
    struct order order = {count, (const char *const *)commands, arguments, most, infos, NULL};
    return spawn(&order, root, comm, result, codes, failed_code);
}

static sl_status call_parents(int *fd)
{
    char port[SL_BOOT_VALUE_BYTES];
    sl_status status = sl_boot_get(0, SL_PARENT_KEY, port);
    return status == SL_OK ? sl_port_dial(port, INT64_MAX, fd) : status;
}

sl_status sl_meet_parents(void)
{
    if (!sl_job.is_spawned)
        return SL_OK;
    int fd = -1;
    sl_status status = sl_job.rank == 0 ? call_parents(&fd) : SL_OK;
    if (sl_meet_at_port(SL_COMM_WORLD, 0, status, fd, false, &sl_parent_comm) != SL_OK)
        return sl_fail(SL_ERR_OTHER, "cannot connect to the parent job: %s", sl_failure_text());
    return sl_name_set(&sl_parent_comm->name, "MPI_COMM_PARENT");
}

sl_status sl_comm_get_parent(struct sl_comm **parent)
{
    *parent = sl_parent_comm;
    return SL_OK;
}
