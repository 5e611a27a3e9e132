/* Chooses the job's network, and sends each message through shared memory or through that. */
#include "transport/transport.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/settings.h"
#include "boot/boot.h"
#include "transport/beside.h"
#include "transport/loss.h"
#include "transport/outsider.h"
#include "transport/shm/bell.h"
#include "transport/shm/share.h"
#include "transport/shm/shm.h"
#include "transport/tcp/handshake.h"
#include "transport/tcp/tcp.h"
#include "transport/udp/udp.h"
#ifdef SL_HAVE_FABRIC
#include "transport/fabric/fabric.h"
#endif

#include <stdlib.h>

/* Pieces taken from shared memory in a row before the network gets a turn. */
enum { LONGEST_LOCAL_RUN = 64 };

struct sl_host sl_host;
int64_t sl_transport_lull_ends_ns;
bool (*sl_transport_on_holding)(bool is_holding);
enum sl_priority (*sl_transport_priority_of)(uint8_t handler, const void *head);

static const struct sl_network *network;
static const struct sl_network *job_network; /* Without what has been added for outsiders. */
static bool is_open;
static unsigned local_run; /* Zero makes the next poll ask the network. */

#ifdef SL_HAVE_FABRIC
#define RDMA_TOPIC "rdma"

/* Collective over the job. Each host's first rank answers for it. */
static sl_status check_rdma_everywhere(bool *is_everywhere)
{
    char value[SL_BOOT_VALUE_BYTES];
    sl_status status =
        sl_host.rank == 0 ? sl_boot_put_own(RDMA_TOPIC, sl_fabric_has_rdma() ? "y" : "n") : SL_OK;
    if (status == SL_OK)
        status = sl_boot_barrier();
    *is_everywhere = true;
    for (int peer = 0, host = 0; peer < sl_job.size && status == SL_OK && *is_everywhere; peer++) {
        if (sl_job.host_of[peer] != host)
            continue;
        host++;
        status = sl_boot_get_of(peer, RDMA_TOPIC, value);
        *is_everywhere = status == SL_OK && *value == 'y';
    }
    return status;
}

static sl_status consider_fabric(enum sl_transport_choice choice)
{
    bool is_chosen = choice == SL_TRANSPORT_FABRIC;
    sl_status status = choice == SL_TRANSPORT_AUTO ? check_rdma_everywhere(&is_chosen) : SL_OK;
    if (is_chosen)
        network = &sl_fabric_network;
    return status;
}
#else
static sl_status consider_fabric(enum sl_transport_choice choice)
{
    if (choice != SL_TRANSPORT_FABRIC)
        return SL_OK;
    return sl_fail(SL_ERR_OTHER,
                   "SLUICE_TRANSPORT is fabric, but Sluice was built without libfabric");
}
#endif

static bool is_network_forced(void)
{
    return sl_settings.transport > SL_TRANSPORT_SHM &&
           sl_settings.transport != SL_TRANSPORT_SHM_UDP;
}

static sl_status choose_network(void)
{
    enum sl_transport_choice choice = (enum sl_transport_choice)sl_settings.transport;
    if (choice == SL_TRANSPORT_SHM && sl_job.host_count > 1)
        return sl_fail(SL_ERR_OTHER, "SLUICE_TRANSPORT is shm, but the job spans %d hosts",
                       sl_job.host_count);
    if (sl_job.size == 1 || (!is_network_forced() && sl_job.host_count == 1))
        return SL_OK;
    bool is_udp = choice == SL_TRANSPORT_UDP || choice == SL_TRANSPORT_SHM_UDP;
    network = is_udp ? &sl_udp_network : &sl_tcp_network;
    if (sl_roll && choice == SL_TRANSPORT_FABRIC)
        return sl_fail(SL_ERR_OTHER, "SLUICE_TRANSPORT is fabric, but mpiexec --survive needs "
                                     "shared memory, TCP or UDP");
    return sl_roll ? SL_OK : consider_fabric(choice);
}

int sl_transport_first_sharing(int peer)
{
    return is_network_forced() ? peer : sl_first_rank_on(sl_job.host_of[peer]);
}

static void number_host(void)
{
    sl_host = (struct sl_host){.peer_of = sl_resize(NULL, (size_t)sl_job.size, sizeof(int)),
                               .rank_of = sl_resize(NULL, (size_t)sl_job.size, sizeof(int))};
    for (int peer = 0; peer < sl_job.size; peer++) {
        bool is_here = sl_job.host_of[peer] == sl_job.host_of[sl_job.rank];
        bool is_shared = is_network_forced() ? peer == sl_job.rank : is_here;
        sl_host.rank_of[peer] = is_shared ? sl_host.size : SL_NOT_SHARED;
        if (is_here)
            sl_host.peer_of[sl_host.size++] = peer;
    }
    sl_host.rank = sl_host.rank_of[sl_job.rank];
}

sl_status sl_transport_start(size_t annex_bytes_each)
{
    number_host();
    sl_status status = choose_network();
    job_network = network;
    if (status == SL_OK && network)
        status = sl_network_start(network);
    if (status == SL_OK)
        status = sl_share_prepare();
    /* One barrier publishes both the network's addresses and where each host's memory is. */
    if (status == SL_OK)
        status = sl_boot_barrier();
    if (status == SL_OK)
        status = sl_shm_start(annex_bytes_each);
    if (status == SL_OK && network)
        status = sl_bell_open_socket();
    return status;
}

int sl_transport_open_door(void)
{
    return network ? network->open_door() : -1;
}

sl_status sl_transport_open_up(int *door)
{
    sl_status status = sl_bell_socket < 0 ? sl_bell_open_socket() : SL_OK;
    if (status == SL_OK)
        status = sl_tcp_open_up(door);
    if (status != SL_OK)
        return status;
    network = !network || network == &sl_tcp_network ? &sl_tcp_network : sl_tcp_beside(network);
    is_open = true;
    /* Threads that sleep are not watching it. */
    sl_transport_wake();
    return SL_OK;
}

bool sl_transport_is_open(void)
{
    return is_open;
}

void sl_transport_grow(int peer_limit)
{
    sl_host.rank_of = sl_resize(sl_host.rank_of, (size_t)peer_limit, sizeof(int));
    for (int peer = sl_peer_limit(); peer < peer_limit; peer++)
        sl_host.rank_of[peer] = SL_NOT_SHARED;
    sl_connections_grow(peer_limit);
    sl_outsiders_grow(peer_limit);
}

bool sl_transport_try_forget(int peer)
{
    if (!sl_connection_try_forget(peer))
        return false;
    sl_drop_handshakes_with(peer);
    sl_outsider_remove(peer);
    return true;
}

bool sl_transport_try_bury(int peer)
{
    return job_network->try_bury(peer);
}

bool sl_transport_polls_network(void)
{
    return network;
}

bool sl_transport_describe(struct sl_logged_connection *connection)
{
    return network && network->describe(connection);
}

bool sl_transport_is_sending(void)
{
    return network && network->is_sending();
}

void sl_transport_stop(void)
{
    if (network)
        sl_network_stop(network);
    network = job_network = NULL;
    is_open = false;
    sl_outsiders_stop();
    sl_losses_stop();
    sl_shm_stop();
    free(sl_host.peer_of);
    free(sl_host.rank_of);
}

SL_HOT bool sl_transport_try_send(int peer, uint8_t handler, const void *head, size_t head_bytes,
                                  const void *body, size_t body_bytes)
{
    int rank = sl_host.rank_of[peer];
    if (SL_LIKELY(rank != SL_NOT_SHARED))
        return sl_shm_try_send(rank, handler, head, head_bytes, body, body_bytes);
    local_run = 0;
    return network->try_send(peer, handler, head, head_bytes, body, body_bytes);
}

bool sl_transport_push(int peer, struct sl_outgoing *message)
{
    int rank = sl_host.rank_of[peer];
    if (rank != SL_NOT_SHARED)
        return sl_shm_push(rank, message);
    local_run = 0;
    return network->push(peer, message);
}

static bool is_on_job_network(int peer)
{
    return sl_host.rank_of[peer] == SL_NOT_SHARED && !sl_is_outsider(peer);
}

bool sl_transport_lets_short_pass(int peer)
{
    return is_on_job_network(peer) && job_network->lets_short_pass;
}

void sl_transport_expect_copy(int peer, const char *start, size_t bytes)
{
    if (is_on_job_network(peer) && job_network->expect_copy)
        job_network->expect_copy(peer, start, bytes);
}

SL_HOT bool sl_transport_poll(void)
{
    bool has_moved = sl_shm_poll();
    if (SL_LIKELY(!network) || (has_moved && local_run++ % LONGEST_LOCAL_RUN != 0))
        return has_moved;
    if (!network->poll())
        return has_moved;
    /* What came may be for a sleeping thread, and its socket will no longer say so. */
    sl_transport_wake();
    return true;
}

SL_HOT bool sl_transport_peek(struct sl_arrival *arrival)
{
    if (SL_LIKELY(!network))
        return sl_shm_peek(arrival);
    /* Only a poll can tell what the network has. */
    *arrival = (struct sl_arrival){.handler = SL_HANDLER_LIMIT};
    return true;
}

void sl_transport_await_space(int peer)
{
    if (sl_host.rank_of[peer] != SL_NOT_SHARED)
        sl_bell_watch(sl_host.rank_of[peer], SL_EVENT_SPACE);
}

struct sl_sleep sl_transport_prepare_sleep(uint32_t ticket, int64_t timeout_ns)
{
    int fd = network ? network->prepare_to_sleep(&timeout_ns) : -1;
    return (struct sl_sleep){ticket, fd, timeout_ns};
}

bool sl_transport_must_be_polled(void)
{
    struct sl_sleep sleep = sl_transport_prepare_sleep(0, SL_NS_PER_S);
    return network && sleep.fd < 0 && sleep.timeout_ns > 0;
}

bool sl_host_is_crowded(void)
{
    return sl_host.is_crowded;
}

int sl_memory_domain(int peer)
{
    return is_network_forced() ? peer : sl_job.host_of[peer];
}

bool sl_job_has_network(void)
{
    return job_network;
}

bool sl_job_can_multicast(void)
{
    return job_network && job_network->expect_copy;
}

bool sl_job_is_crowded(void)
{
    return sl_host.is_crowded && sl_job.host_count == 1;
}
