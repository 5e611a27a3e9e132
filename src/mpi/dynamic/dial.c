/* Calling a port. All its addresses are tried at once, and the first that proves the secret wins.
 */
#include "base/clock.h"
#include "mpi/dynamic/line.h"
#include "mpi/dynamic/port.h"
#include "stream/engine.h"
#include "transport/tcp/socket.h"
#include "transport/tcp/wire.h"

#include <errno.h>
#include <sodium.h>
#include <string.h>
#include <unistd.h>

static const char CLOSED[] = "it has been closed, or its process has ended";

struct call {
    struct sl_port_name name;
    struct sl_hello hello;
    int count;
    struct pollfd sockets[SL_MOST_ADDRESSES]; /* Each awaits POLLOUT until it has connected. */
    int winner;                               /* The socket that has given its proof, or -1. */
    const char *failure;                      /* The latest. */
};

static void drop(struct call *call, int index, const char *failure)
{
    if (call->sockets[index].fd >= 0)
        close(call->sockets[index].fd);
    call->sockets[index].fd = -1;
    call->failure = failure;
}

static void drop_all_but(struct call *call, int kept)
{
    for (int i = 0; i < call->count; i++)
        if (i != kept)
            drop(call, i, call->failure);
}

static const char *meaning_of(int error)
{
    return error == ECONNREFUSED || error == ECONNRESET ? CLOSED : strerror(error);
}

static void try_address(struct call *call, const union sl_address *address)
{
    int index = call->count++;
    int fd = socket(address->any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    call->sockets[index] = (struct pollfd){.fd = fd, .events = POLLOUT};
    if (fd < 0 || (connect(fd, &address->any, sizeof *address) != 0 && errno != EINPROGRESS))
        drop(call, index, meaning_of(errno));
    else
        sl_socket_configure(fd);
}

static void say_hello(struct call *call, int index)
{
    struct pollfd *socket = &call->sockets[index];
    socket->events = POLLIN;
    if (send(socket->fd, &call->hello, sizeof call->hello, MSG_NOSIGNAL) < 0)
        drop(call, index, meaning_of(errno));
}

static void take_challenge(struct call *call, int index)
{
    struct sl_challenge challenge;
    unsigned char proof[SL_PROOF_BYTES];
    int heard = sl_take_record(call->sockets[index].fd, &challenge, sizeof challenge);
    if (heard < 0)
        drop(call, index, CLOSED);
    if (heard <= 0)
        return;
    sl_prove(call->name.secret, SL_LISTENER, &call->hello, &challenge, proof);
    if (sodium_memcmp(proof, challenge.proof, sizeof proof) != 0) {
        drop(call, index, "what listens there is another port");
    } else if (challenge.version != SL_WIRE_VERSION) {
        drop(call, index, "it runs a version of Sluice with another wire format");
    } else {
        sl_prove(call->name.secret, SL_DIALER, &call->hello, &challenge, proof);
        send(call->sockets[index].fd, proof, sizeof proof, MSG_NOSIGNAL);
        call->winner = index;
        drop_all_but(call, index);
    }
}

/* Returns true once the welcome has come. */
static bool advance(struct call *call, int index)
{
    const struct pollfd *socket = &call->sockets[index];
    if (socket->fd < 0 || !socket->revents)
        return false;
    if (socket->events == POLLOUT) {
        say_hello(call, index);
    } else if (index != call->winner) {
        take_challenge(call, index);
    } else if (sl_take_record(socket->fd, &(char){0}, 1) > 0) {
        send(socket->fd, "", 1, MSG_NOSIGNAL);
        return true;
    } else {
        drop(call, index, CLOSED);
    }
    return false;
}

/* An address at which not even the host answers is given less time than the port's owner. */
static bool is_hopeful(struct call *call, int64_t waited_ns)
{
    bool any_is_left = false;
    for (int i = 0; i < call->count; i++) {
        const struct pollfd *socket = &call->sockets[i];
        if (socket->fd >= 0 && socket->events == POLLOUT && waited_ns > sl_patience_ns())
            drop(call, i, call->failure ? call->failure : "its host does not answer");
        any_is_left |= socket->fd >= 0;
    }
    return any_is_left;
}

static sl_status await_welcome(struct call *call, int64_t timeout_s)
{
    for (int64_t start_ns = sl_now_ns(); is_hopeful(call, sl_now_ns() - start_ns);) {
        sl_await_sockets(call->sockets, call->count);
        for (int i = 0; i < call->count; i++)
            if (advance(call, i))
                return SL_OK;
        if ((sl_now_ns() - start_ns) / SL_NS_PER_S >= timeout_s) {
            drop_all_but(call, -1);
            return sl_fail(
                SL_ERR_PORT,
                "the port has not accepted within %lld s; the info key timeout sets that",
                (long long)timeout_s);
        }
    }
    return sl_fail(SL_ERR_PORT, "cannot reach the port: %s", call->failure);
}

sl_status sl_port_dial(const char *name, int64_t timeout_s, int *fd)
{
    struct call call = {.hello = {.magic = SL_PORT_MAGIC, .version = SL_WIRE_VERSION},
                        .winner = -1};
    struct sl_candidates candidates;
    sl_status status = sl_read_port_name(name, &call.name);
    if (status == SL_OK)
        status = sl_engine_open_up();
    if (status != SL_OK)
        return status;
    if (sl_contact_resolve(call.name.contact, &candidates) != SL_OK)
        return sl_fail(SL_ERR_PORT, "port_name is damaged: %s", sl_failure_text());
    randombytes_buf(call.hello.nonce, sizeof call.hello.nonce);
    for (int i = 0; i < candidates.count; i++)
        try_address(&call, &candidates.of[i].address);
    status = await_welcome(&call, timeout_s);
    if (status == SL_OK)
        *fd = call.sockets[call.winner].fd;
    return status;
}
