#include "mpi/dynamic/port.h"

#include "base/clock.h"
#include "base/memory.h"
#include "mpi/deadlock/standing.h"
#include "mpi/dynamic/line.h"
#include "stream/engine.h"
#include "transport/tcp/handshake.h"

#include <errno.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Further callers wait in the backlog, until one of these has had its time and makes room. */
enum { MOST_CALLERS = 32, CALLER_NS = SL_NS_PER_S };

struct caller {
    int fd;
    int64_t since_ns;
    bool is_challenged;
    struct sl_hello hello;
    struct sl_challenge challenge;
};

struct port {
    struct sl_link link;
    struct sl_port_name name;
    int fd;
    int caller_count;
    struct caller callers[MOST_CALLERS]; /* Oldest first. */
};

static struct sl_list ports;

static struct port *port_of(struct sl_link *link)
{
    return SL_CONTAINER_OF(link, struct port, link);
}

sl_status sl_open_port(const struct sl_info *info SL_UNUSED, char *name)
{
    int fd;
    uint16_t number;
    sl_status status = sl_engine_open_up();
    if (status == SL_OK)
        status = sl_open_listener(sl_addresses_offer(), &fd, &number);
    if (status != SL_OK)
        return status;
    struct port *port = sl_alloc_zeroed(1, sizeof *port);
    port->fd = fd;
    randombytes_buf(port->name.secret, sizeof port->name.secret);
    sl_contact_format(number, port->name.contact, sizeof port->name.contact);
    sl_list_append(&ports, &port->link);
    sl_open_port_count++;
    sl_port_name_format(&port->name, name);
    return SL_OK;
}

/* A message never quotes a name, which may hold most of a secret. */
sl_status sl_read_port_name(const char *text, struct sl_port_name *name)
{
    if (text && sl_port_name_parse(text, name))
        return SL_OK;
    return sl_fail(SL_ERR_PORT, "port_name is %s",
                   text ? "not a name that MPI_Open_port has given" : "NULL");
}

static sl_status find_port(const char *text, struct port **port)
{
    struct sl_port_name name;
    if (sl_read_port_name(text, &name) != SL_OK)
        return SL_ERR_PORT;
    for (struct sl_link *link = ports.first; link; link = link->next) {
        *port = port_of(link);
        if (sodium_memcmp((*port)->name.secret, name.secret, sizeof name.secret) == 0)
            return SL_OK;
    }
    sl_fail(SL_ERR_PORT, "that port is not open in this process");
    return SL_ERR_PORT;
}

/* Shut down first, as a forked child may hold a copy. */
static void destroy(struct port *port)
{
    shutdown(port->fd, SHUT_RDWR);
    close(port->fd);
    for (int i = 0; i < port->caller_count; i++)
        close(port->callers[i].fd);
    free(port);
    sl_open_port_count--;
}

sl_status sl_close_port(const char *name)
{
    struct port *port;
    sl_status status = find_port(name, &port);
    if (status == SL_OK) {
        sl_list_remove(&ports, &port->link);
        destroy(port);
    }
    return status;
}

void sl_ports_stop(void)
{
    while (ports.first) {
        struct port *port = port_of(ports.first);
        sl_list_remove_first(&ports);
        destroy(port);
    }
}

/* Returns its socket. */
static int remove_caller(struct port *port, int index)
{
    struct caller *caller = &port->callers[index];
    int fd = caller->fd;
    memmove(caller, caller + 1, (size_t)(--port->caller_count - index) * sizeof *caller);
    return fd;
}

/* Returns as sl_take_record does, of the caller's proof. */
static int hear(const struct port *port, struct caller *caller)
{
    const unsigned char *secret = port->name.secret;
    struct sl_challenge *challenge = &caller->challenge;
    if (!caller->is_challenged) {
        int heard = sl_take_record(caller->fd, &caller->hello, sizeof caller->hello);
        if (heard <= 0)
            return heard;
        if (caller->hello.magic != SL_PORT_MAGIC)
            return -1;
        challenge->version = SL_WIRE_VERSION;
        randombytes_buf(challenge->nonce, sizeof challenge->nonce);
        sl_prove(secret, SL_LISTENER, &caller->hello, challenge, challenge->proof);
        send(caller->fd, challenge, sizeof *challenge, MSG_NOSIGNAL);
        caller->is_challenged = true;
    }
    unsigned char proof[SL_PROOF_BYTES], expected[SL_PROOF_BYTES];
    int heard = sl_take_record(caller->fd, proof, sizeof proof);
    if (heard <= 0)
        return heard;
    sl_prove(secret, SL_DIALER, &caller->hello, challenge, expected);
    return sodium_memcmp(proof, expected, sizeof proof) == 0 ? 1 : -1;
}

/* Returns the socket of a caller that has proved itself, or -1. */
static int hear_callers(struct port *port)
{
    for (int i = 0; i < port->caller_count;) {
        int heard = hear(port, &port->callers[i]);
        if (heard > 0)
            return remove_caller(port, i);
        if (heard < 0)
            close(remove_caller(port, i));
        else
            i++;
    }
    return -1;
}

static sl_status admit_caller(struct port *port)
{
    int64_t now_ns = sl_now_ns();
    if (port->caller_count == MOST_CALLERS) {
        if (now_ns - port->callers[0].since_ns < CALLER_NS)
            return SL_OK;
        close(remove_caller(port, 0));
    }
    int fd = accept4(port->fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (fd < 0)
        return errno == EMFILE || errno == ENFILE ? sl_fail_errno("cannot accept a caller") : SL_OK;
    sl_socket_configure(fd);
    port->callers[port->caller_count++] = (struct caller){.fd = fd, .since_ns = now_ns};
    return SL_OK;
}

/* Returns true if it was the alarm that ended the wait. The port may be gone afterwards. */
static bool await_callers(const struct port *port, int alarm_fd)
{
    struct pollfd sockets[2 + MOST_CALLERS] = {
        {.fd = alarm_fd, .events = POLLIN},
        {.fd = port->caller_count < MOST_CALLERS ? port->fd : -1, .events = POLLIN}};
    for (int i = 0; i < port->caller_count; i++)
        sockets[2 + i] = (struct pollfd){.fd = port->callers[i].fd, .events = POLLIN};
    sl_await_sockets(sockets, 2 + port->caller_count);
    return sockets[0].revents;
}

static bool welcome(int fd)
{
    struct sl_line line = sl_line_over(fd, true, SL_ERR_PORT);
    if (line.channel.swap(&line.channel, "", 1, &(char){0}, 1) == SL_OK)
        return true;
    close(fd);
    return false;
}

sl_status sl_port_answer(const char *name, int alarm_fd, int *fd)
{
    for (;;) {
        struct port *port;
        sl_status status = find_port(name, &port);
        if (status == SL_OK)
            status = admit_caller(port);
        if (status != SL_OK)
            return status;
        int proved = hear_callers(port);
        if (proved < 0 && await_callers(port, alarm_fd))
            return sl_fail(SL_ERR_PORT, "nobody has called");
        if (proved >= 0 && welcome(proved)) {
            *fd = proved;
            return SL_OK;
        }
    }
}
