#include "transport/beside.h"

#include "base/clock.h"
#include "transport/outsider.h"
#include "transport/tcp/socket.h"
#include "transport/tcp/tcp.h"

/* A sleep watches the job's own network, and ends this soon for a look at TCP. */
enum { LONGEST_SLEEP_NS = 2 * SL_NS_PER_MS };

static const struct sl_network *inner;

static const struct sl_network *network_of(int peer)
{
    return sl_is_outsider(peer) ? &sl_tcp_network : inner;
}

/* The job's network may have stopped TCP, if it uses that too. */
static void stop(void)
{
    inner->stop();
    if (sl_epoll_fd >= 0)
        sl_tcp_network.stop();
}

static bool try_send(int peer, uint8_t handler, const void *head, size_t head_bytes,
                     const void *body, size_t body_bytes)
{
    return network_of(peer)->try_send(peer, handler, head, head_bytes, body, body_bytes);
}

static bool push(int peer, struct sl_outgoing *message)
{
    return network_of(peer)->push(peer, message);
}

static bool poll_both(void)
{
    bool has_moved = inner->poll();
    return sl_tcp_network.poll() || has_moved;
}

static int prepare_to_sleep(int64_t *limit_ns)
{
    *limit_ns = SL_MIN(*limit_ns, LONGEST_SLEEP_NS);
    sl_tcp_network.prepare_to_sleep(limit_ns);
    return inner->prepare_to_sleep(limit_ns);
}

static bool is_sending(void)
{
    return inner->is_sending() || sl_tcp_network.is_sending();
}

static bool describe(struct sl_logged_connection *connection)
{
    return network_of(connection->peer)->describe(connection);
}

const struct sl_network *sl_tcp_beside(const struct sl_network *own)
{
    static const struct sl_network both = {.stop = stop,
                                           .try_send = try_send,
                                           .push = push,
                                           .poll = poll_both,
                                           .prepare_to_sleep = prepare_to_sleep,
                                           .is_sending = is_sending,
                                           .describe = describe};
    inner = own;
    return &both;
}
