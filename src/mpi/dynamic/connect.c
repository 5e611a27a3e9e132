#include "mpi/dynamic/connect.h"

#include "base/settings.h"
#include "base/text.h"
#include "mpi/coll/coll.h"
#include "mpi/construct/free.h"
#include "mpi/dynamic/line.h"
#include "mpi/dynamic/port.h"
#include "mpi/info/info.h"
#include "mpi/p2p/attached.h"
#include "mpi/p2p/request.h"
#include "mpi/p2p/request_needs.h"

#include <sys/socket.h>
#include <unistd.h>

/* A server may be busy with others for this many peer timeouts. */
enum { ACCEPT_TIMEOUTS = 12 };

sl_status sl_meet_at_port(struct sl_comm *comm, int root, sl_status opening, int fd,
                          bool is_accepting, struct sl_comm **result)
{
    struct sl_line line = sl_line_over(fd, is_accepting, SL_ERR_PORT);
    sl_status status = sl_meet(comm, root, opening, &line.channel, result);
    if (fd >= 0)
        close(fd);
    return status;
}

sl_status sl_comm_accept(const char *port, const struct sl_info *info SL_UNUSED, int root,
                         struct sl_comm *comm, struct sl_comm **result)
{
    int fd = -1;
    sl_status opening = comm->rank == root ? sl_port_answer(port, -1, &fd) : SL_OK;
    return sl_meet_at_port(comm, root, opening, fd, true, result);
}

static sl_status dial(const char *port, const struct sl_info *info, int *fd)
{
    int64_t timeout_s = ACCEPT_TIMEOUTS * sl_settings.peer_timeout_s;
    const char *text = sl_info_find(info, "timeout");
    if (text && !sl_parse_integer(text, 1, INT64_MAX, &timeout_s))
        return sl_fail(SL_ERR_INFO_VALUE, "timeout is '%.64s', not a number of seconds from 1 up",
                       text);
    return sl_port_dial(port, timeout_s, fd);
}

sl_status sl_comm_connect(const char *port, const struct sl_info *info, int root,
                          struct sl_comm *comm, struct sl_comm **result)
{
    int fd = -1;
    sl_status opening = comm->rank == root ? dial(port, info, &fd) : SL_OK;
    return sl_meet_at_port(comm, root, opening, fd, false, result);
}

sl_status sl_comm_join(int fd, struct sl_comm **result)
{
    int type = 0;
    getsockopt(fd, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof type});
    if (type != SOCK_STREAM)
        return sl_fail(SL_ERR_ARG, "fd is %d, which is not a stream socket", fd);
    struct sl_line line = sl_line_over(fd, false, SL_ERR_OTHER);
    return sl_meet(SL_COMM_SELF, 0, SL_OK, &line.channel, result);
}

static bool is_on(const struct sl_request *request, const void *argument)
{
    const struct sl_comm *comm = argument;
    return request->comm == comm || (request->comm && request->comm == comm->whole);
}

sl_status sl_comm_disconnect(struct sl_comm **handle)
{
    struct sl_comm *comm = *handle;
    sl_status status = sl_comm_let_go(comm);
    if (status == SL_OK)
        status = sl_await_requests(is_on, comm);
    if (status != SL_OK)
        return status;
    status = sl_barrier(comm);
    /* What the transport still holds of the barrier goes now: the process may end at once. */
    sl_engine_catch_up();
    comm->is_disconnected = sl_comm_all(comm)->is_disconnected = true;
    sl_comm_release(comm);
    *handle = NULL;
    return status;
}
